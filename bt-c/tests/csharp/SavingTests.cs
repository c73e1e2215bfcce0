// States in saves and checkpoints.

using System;
using System.IO;
using Bt;

class SavingTests : Suite
{
    const string Both = "{'type': 'Parallel', 'children': [{'type': 'Steps'}, {'type': 'Walk'}]}";
    const string Foe = "[{'name': 'foe', 'type': 'entity'}]";

    // Marshalling would give it another size.
    struct Mixed
    {
        public bool IsOdd;
        public char Letter;
        public byte Count;
    }

    [NodeExecutor]
    class Steps : ActionNode<Mixed>
    {
        public override Status Execute(Context context, ref Mixed state)
        {
            state.IsOdd = !state.IsOdd;
            state.Letter = (char)('a' + state.Count++);
            Note($"{state.Letter} {state.IsOdd}");
            return Status.Running;
        }
    }

    class Trail : ISavedState
    {
        public string Text = "";

        public void Save(BinaryWriter writer) => writer.Write(Text);

        public void Load(BinaryReader reader, int version) => Text = reader.ReadString() + "v" + version;
    }

    [NodeExecutor(StateVersion = 4)]
    class Walk : ActionNode<Trail>
    {
        public override Status Execute(Context context, ref Trail trail)
        {
            Note($"{trail.Text += "."}");
            return Status.Running;
        }
    }

    struct Unsaved
    {
        public string Text;
    }

    [NodeExecutor]
    class Hum : ActionNode<Unsaved>
    {
        public override Status Execute(Context context, ref Unsaved tune)
        {
            GC.Collect();
            Note($"{tune.Text += "la"}");
            return Status.Running;
        }
    }

    void PlayTwoFrames()
    {
        library.DeclareGlobals(Json("{'day': 1}"));
        Play(Both, Foe);
        Set("foe", new Entity(3));
        library.SetGlobal("day", 2);
        Frames(Status.Running, Status.Running);
        Notes("a True; .; b False; ..");
    }

    // The script also runs these two alone, each in a process of its own.
    public void Process_one_saves()
    {
        PlayTwoFrames();
        File.WriteAllLines("game.save", new[] { agent.Id.ToString(), manager.Save() });
    }

    public void Process_two_resumes()
    {
        string[] lines = File.ReadAllLines("game.save");
        library.DeclareGlobals(Json("{'day': 1}"));
        Load(Both, Foe);
        manager.Restore(lines[1]);
        Check(manager.TryGetAgent(ulong.Parse(lines[0]), out agent));
        Frame();
        Notes("c True; ..v4.");
        Equal(new Entity(3), Get<Entity>("foe"));
        Equal(2, library.GetGlobal("day").As<int>());
    }

    public void A_state_with_references_that_cannot_save_itself_starts_again()
    {
        Play("{'type': 'Hum'}");
        Frames(Status.Running, Status.Running);
        Notes("la; lala");
        manager.Restore(manager.Save());
        NotesHave("Change: ");
        Frame();
        Notes("la");
    }

    [NodeExecutor(Name = "Steps", StateVersion = 1, Manual = true)]
    class NewerSteps : Steps
    {
    }

    [NodeExecutor(Name = "Walk", StateVersion = 5, Manual = true)]
    class NewerWalk : Walk
    {
    }

    public void Bytes_of_another_version_start_again_and_an_object_is_told_the_version()
    {
        Play(Both);
        Frame();
        Notes("a True; .");
        string save = manager.Save();
        Start(findNodes: false);
        library.Register(typeof(NewerSteps));
        library.Register(typeof(NewerWalk));
        Load(Both);
        manager.Restore(save);
        NotesHave("Change: ", "version 1");
        manager.Tick(1);
        Notes("a True; .v4.");
    }

    public void A_rollback_repeats_a_frame_with_the_same_hash()
    {
        Play("{'type': 'Steps'}");
        Frame();
        ulong before = manager.ComputeHash();
        using (Checkpoint checkpoint = manager.Checkpoint())
        {
            Frame();
            ulong after = manager.ComputeHash();
            manager.RollBack(checkpoint);
            Check(manager.ComputeHash() == before && before != after);
            Frame();
            Equal(after, manager.ComputeHash());
        }
        Notes("a True; b False; b False");
    }

    public void A_restore_maps_entities()
    {
        PlayTwoFrames();
        string save = agent.Save();
        agent = manager.Add(tree);
        agent.Restore(save, entity => new Entity(entity.Id + 100));
        Check(agent.Entity.Id == 107 && Get<Entity>("foe").Id == 103);
        manager.Restore(manager.Save(), entity => entity.Id == 103 ? Entity.None : entity);
        Equal(ValueKind.Null, agent.Get(tree.Variable<Value>("foe"), Value.Null).Kind);
    }

    public void A_damaged_save_or_a_mapper_that_throws_changes_nothing()
    {
        PlayTwoFrames();
        string all = manager.Save(), one = agent.Save();
        Set("foe", new Entity(4));
        var cause = new Exception("no map");
        Fails(ErrorCode.Save, () => manager.Restore(all.Substring(0, 50)));
        Equal(cause, Fails(ErrorCode.Callback, () => manager.Restore(all, entity => throw cause)).InnerException);
        Fails(ErrorCode.Callback, () => agent.Restore(one, entity => throw cause), "no map");
        Equal(new Entity(4), Get<Entity>("foe"));
    }
}
