// The runner, and what the tests share. Each public method of a Suite is a test. Arguments choose tests by name.

using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Reflection;
using Bt;

abstract class Suite
{
    static readonly List<string> notes = new List<string>();

    protected Library library;
    protected Manager manager;
    protected BehaviorTree tree;
    protected Agent agent;

    // The objects that the package holds for the native library.
    static int Roots => (int)Internal("Roots").GetProperty("Count").GetValue(null);

    public static Type Internal(string name) => typeof(Library).Assembly.GetType("Bt." + name, true);

    static int Main(string[] names)
    {
        // Nothing that the package writes may follow the player's culture.
        CultureInfo.CurrentCulture = new CultureInfo("tr-TR");
        const BindingFlags own = BindingFlags.Public | BindingFlags.Instance | BindingFlags.DeclaredOnly;
        IEnumerable<Type> suites = typeof(Suite).Assembly.GetTypes().Where(type => type.BaseType == typeof(Suite));
        MethodInfo[] tests = suites.SelectMany(type => type.GetMethods(own)).ToArray();
        if (names.Length > 0)
            tests = Array.ConvertAll(names, name => tests.Single(test => test.Name == name));
        int failures = tests.Count(test => !Passes(test));
        Console.WriteLine($"{tests.Length - failures} passed, {failures} failed");
        return failures == 0 && tests.Length > 0 ? 0 : 1;
    }

    static bool Passes(MethodInfo test)
    {
        var suite = (Suite)Activator.CreateInstance(test.DeclaringType);
        try
        {
            int roots = Roots;
            suite.Start();
            test.Invoke(suite, null);
            suite.library.Dispose();
            Notes("");
            Equal(roots, Roots);
            return true;
        }
        catch (Exception error)
        {
            Console.Error.WriteLine($"{test.Name}: {error.InnerException ?? error}\nNotes: {TakeNotes()}\n");
            return false;
        }
    }

    public static void Note(FormattableString text)
    {
        lock (notes)
        {
            notes.Add(FormattableString.Invariant(text));
        }
    }

    // A fault's later lines are its stack.
    public static void NoteMessage(Message message) => Note($"{message.Kind}: {message.Summary.Split('\n')[0]}");

    protected static string TakeNotes()
    {
        lock (notes)
        {
            string all = string.Join("; ", notes);
            notes.Clear();
            return all;
        }
    }

    protected static void Notes(string expected) => Equal(expected, TakeNotes());

    protected static void NotesHave(params string[] parts) => Has(TakeNotes(), parts);

    protected static void Check(bool holds)
    {
        if (!holds)
            throw new Exception("The check failed.");
    }

    protected static void Equal<T>(T expected, T actual)
    {
        if (!Equals(expected, actual))
            throw new Exception($"Expected `{expected}`, and got `{actual}`.");
    }

    protected static void Has(string text, params string[] parts)
    {
        foreach (string part in parts)
        {
            if (!text.Contains(part))
                throw new Exception($"`{part}` is not in `{text}`.");
        }
    }

    protected static T Throws<T>(Action action, params string[] parts)
        where T : Exception
    {
        try
        {
            action();
        }
        catch (T error)
        {
            Has(error.Message, parts);
            return error;
        }
        throw new Exception($"No {typeof(T)} was thrown.");
    }

    protected static BtException Fails(ErrorCode code, Action action, params string[] parts)
    {
        BtException error = Throws<BtException>(action, parts);
        Equal(code, error.Code);
        return error;
    }

    protected static string Json(string text) => text.Replace('\'', '"');

    protected void Start(IFileSource files = null, bool findNodes = true)
    {
        library?.Dispose();
        library = new Library(files, findNodes) { OnMessage = NoteMessage };
        manager = new Manager(library, this);
    }

    protected void Load(string root, string blackboard = "{}")
    {
        library.Add("main", Json($"{{'blackboard': {blackboard}, 'root': {root}}}"));
        tree = library.Load("main");
    }

    protected void Play(string root, string blackboard = "{}")
    {
        Load(root, blackboard);
        agent = manager.Add(tree, new Entity(7));
    }

    protected Status Frame()
    {
        manager.Tick(1);
        return agent.Status.Value;
    }

    protected void Frames(params Status[] expected)
    {
        foreach (Status status in expected)
            Equal(status, Frame());
    }

    protected T Get<T>(string name) => agent.Get(tree.Variable<T>(name));

    protected void Set<T>(string name, T value) => agent.Set(tree.Variable<T>(name), value);
}

// Runs whatever a test gives it.
[NodeExecutor]
class Do : ActionNode
{
    public delegate Status Work(Context context);

    public static Work Body;

    public override Status Execute(Context context) => Body(context);
}

[NodeExecutor]
class Busy : ActionNode
{
    public override Status Execute(Context context) => Status.Running;

    public override void OnEnd(Context context, Ending ending) => Suite.Note($"end {ending}");
}
