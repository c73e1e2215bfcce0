// Files, diagnostics, reloads and the editor.

using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Net.Sockets;
using System.Text;
using System.Threading;
using Bt;

class LoadingTests : Suite
{
    static string Say(string words) => Json("{'root': {'type': 'Log', 'config': {'message': '" + words + "'}}}");

    static void Write(string path, string text)
    {
        Directory.CreateDirectory(Path.GetDirectoryName(path));
        File.WriteAllText(path, text);
    }

    class Archive : IFileSource
    {
        public string Broken;

        readonly Dictionary<string, string> files = new Dictionary<string, string> {
            ["pak/bt.project.json"] = "{'version': 1, 'globals': 'globals.json'}",
            ["pak/globals.json"] = "{'greeting': 'hello'}",
            ["pak/guard.bt.json"] = "{'root': {'type': 'SubTree', 'config': {'treeAssetId': 'parts/gr\u00fc\u00df'}}}",
            ["pak/parts/gr\u00fc\u00df.bt.json"] = "{'root': {'type': 'Log', 'bindings': {'message': 'greeting'}}}",
        };

        public byte[] Read(string path)
        {
            if (path == Broken && files.ContainsKey(path))
                throw new IOException("the file is damaged");
            return files.TryGetValue(path, out string text) ? Encoding.UTF8.GetBytes(Json(text)) : null;
        }

        public IEnumerable<string> List(string folder)
        {
            return folder == Broken ? throw new IOException("the index is damaged") : files.Keys;
        }
    }

    public void Files_come_from_the_games_source_and_its_exceptions_fail_the_load()
    {
        var archive = new Archive { Broken = "pak" };
        Start(archive);
        Fails(ErrorCode.Load, () => library.LoadFolder("pak"), "the index is damaged");
        archive.Broken = "pak/guard.bt.json";
        Fails(ErrorCode.Load, () => library.LoadFolder("pak"), "the file is damaged");
        archive.Broken = null;
        Fails(ErrorCode.Load, () => library.Load("pak/none.bt.json"), "none");
        library.LoadFolder("pak");
        Fails(ErrorCode.NotFound, () => library.Find("none"));
        manager.Add(library.Find("guard")).Tick(1);
        Notes("Log: hello");
    }

    public void A_failed_load_has_its_diagnostics_as_data()
    {
        library.Add("typo", Json("{'root':\n  {'type': 'Wiat'}}"));
        BtException error = Fails(ErrorCode.Load, () => library.Load("typo"), "typo:2:12");
        Equal(1, error.Diagnostics.Count);
        Message first = error.Diagnostics[0];
        Equal("Diagnostic Error unknown-node typo:2:12 did you mean `Wait`?",
              $"{first.Kind} {first.Level} {first.Code} {first.File}:{first.Line}:{first.Column} {first.Help}");
    }

    [NodeExecutor(Deprecated = "use Busy")]
    class Old : Busy
    {
    }

    public void The_native_library_has_a_version() => Check(Library.NativeVersion >= new Version(0, 1, 1));

    public void A_warning_goes_to_the_handler()
    {
        library.OnMessage = message => Note($"{message.Level} {message.Text}");
        Load("{'type': 'Old'}");
        NotesHave("Warning", "use Busy");
    }

    public void A_reload_reaches_running_agents_and_a_broken_tree_stays_as_it_was()
    {
        Write("reload/guard.bt.json", Json("{'blackboard': {'hp': 9}, 'root': {'type': 'Busy'}}"));
        tree = library.Load("reload/guard.bt.json");
        agent = manager.Add(tree);
        Set("hp", 4);
        Frames(Status.Running);
        Equal(ReloadResult.Unchanged, library.Reload());
        Write("reload/guard.bt.json", "{");
        Equal(ReloadResult.HasErrors, library.Reload());
        NotesHave("Diagnostic: ");
        Frames(Status.Running);
        Write("reload/guard.bt.json", Json("{'blackboard': {'hp': 9}, 'root': {'type': 'Succeed'}}"));
        Equal(ReloadResult.Reloaded, library.Reload());
        NotesHave("end Halted", "Change: ");
        Frames(Status.Success);
        Equal(4, Get<int>("hp"));
    }

    public void A_watched_folder_is_reloaded()
    {
        Write("watched/say.bt.json", Say("before"));
        agent = manager.Add(library.Load("watched/say.bt.json"));
        library.Watch("watched");
        Write("watched/say.bt.json", Say("after"));
        for (Stopwatch clock = Stopwatch.StartNew(); library.Reload() != ReloadResult.Reloaded; Thread.Sleep(10))
            Check(clock.Elapsed.TotalSeconds < 60);
        Frame();
        NotesHave("Log: after");
    }

    [NodeExecutor]
    class Whistle : Busy
    {
        public static volatile Thread PreparedOn;

        public override void Prepare() => PreparedOn = Thread.CurrentThread;
    }

    static string Post(string address, string json)
    {
        var url = new Uri(address);
        using (var client = new TcpClient(url.Host, url.Port) { ReceiveTimeout = 60000 })
        {
            byte[] request = Encoding.ASCII.GetBytes(
                $"POST {url.AbsolutePath} HTTP/1.1\r\nHost: {url.Authority}\r\nConnection: close\r\n" +
                $"Content-Type: application/json\r\nContent-Length: {json.Length}\r\n\r\n{Json(json)}");
            client.GetStream().Write(request, 0, request.Length);
            return new StreamReader(client.GetStream()).ReadToEnd();
        }
    }

    public void The_editor_serves_the_node_types_and_prepares_nodes_on_its_own_threads()
    {
        Write("edited/tune.bt.json", Json("{'root': {'type': 'Whistle'}}"));
        agent = manager.Add(library.Load("edited/tune.bt.json"));
        Fails(ErrorCode.Argument, () => new EditorServer(library, "edited", -1), "port");
        var editor = new EditorServer(library, "edited");
        Has(editor.Url, "http://127.0.0.1:");
        Has(Post(editor.Url + "api/project", "{}"), "200 OK", "\"Whistle\"");
        const string draft = @"{'draft': {'path': 'tune.bt.json', 'text': '{\'root\': {\'type\': \'Whistle\'}}'}}";
        Has(Post(editor.Url + "api/check", draft), "200 OK", "\"problems\":[]");
        Check(Whistle.PreparedOn != Thread.CurrentThread);
        Frame();
        editor.Sync();
        Check(!editor.IsAtBreakpoint);
        library.Dispose();
        Throws<ObjectDisposedException>(editor.Sync);
    }
}
