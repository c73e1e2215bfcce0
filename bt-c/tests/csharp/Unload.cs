// Unloads a domain whose game is still running, as Unity does to reload scripts, and then exits with an editor open.

using System;
using System.IO;
using System.Net.Sockets;
using Bt;

[NodeExecutor]
class Think : ActionNode<object>
{
    public override Status Execute(Context context, ref object state) => Status.Running;
}

static class Unload
{
    static void Play()
    {
        var library = new Library();
        library.Add("main", "{\"root\": {\"type\": \"Think\"}}");
        if (new Manager(library).Add(library.Load("main")).Tick(1) != Status.Running)
            throw new Exception("The node did not run.");
        string folder = Directory.CreateDirectory("unload").FullName;
        AppDomain.CurrentDomain.SetData("port", new Uri(new EditorServer(library, folder).Url).Port);
    }

    static bool IsListening(int port)
    {
        try
        {
            new TcpClient("127.0.0.1", port).Dispose();
            return true;
        }
        catch (SocketException)
        {
            return false;
        }
    }

    static void Main()
    {
        for (int reload = 0; reload < 2; reload++)
        {
            AppDomain domain = AppDomain.CreateDomain("scripts");
            domain.DoCallBack(Play);
            var port = (int)domain.GetData("port");
            bool wasListening = IsListening(port);
            AppDomain.Unload(domain);
            if (!wasListening || IsListening(port))
                throw new Exception("The editor must run until its domain is unloaded.");
        }
        Play();
    }
}
