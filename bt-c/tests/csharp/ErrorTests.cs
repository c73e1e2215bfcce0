// An exception in each callback, and mistakes in using the package.

using System;
using System.IO;
using Bt;

class ErrorTests : Suite
{
    const string Fault = "Fault: System.Exception: ";
    const string Guarded = "{'type': 'Fragile', 'children': [{'type': 'Idle'}]}";

    static string broken;

    public ErrorTests() => broken = null;

    static bool Reach(string place) => place == broken ? throw new Exception(place + " threw") : true;

    class Brittle : ISavedState
    {
        public Brittle() => Reach("state");

        public void Save(BinaryWriter writer) => Reach("Save");

        public void Load(BinaryReader reader, int version) => Reach("Load");
    }

    [NodeExecutor(Observes = AbortType.Self)]
    class Fragile : DecoratorNode<Brittle>
    {
        public override void Prepare() => Reach("Prepare");

        public override bool Allows(Context context, Brittle state) => Reach("Allows");

        public override Status Execute(Context context, ref Brittle state)
        {
            Reach("Execute");
            return context.TickChild();
        }

        public override void OnEnd(Context context, ref Brittle state, Ending ending) => Reach("OnEnd");
    }

    [NodeExecutor]
    class FragileCondition : ConditionNode
    {
        public override bool Check(Context context) => Reach("Check");
    }

    [NodeExecutor]
    class FragileService : ServiceNode
    {
        public override void Tick(Context context) => Reach("Tick");

        public override void OnEnd(Context context) => Reach("service's OnEnd");
    }

    const string EveryKind = @"{'type': 'Fragile', 'children': [
        {'type': 'FragileService', 'children': [{'type': 'FragileCondition'}]}]}";

    public void An_exception_in_a_tick_is_a_fault_and_the_next_tick_works()
    {
        Play(EveryKind);
        foreach (string place in new[] { "state", "Allows", "Execute", "Tick", "Check", "service's OnEnd", "OnEnd" })
        {
            broken = place;
            Status status = Frame();
            Check(status == Status.Failure || place.EndsWith("OnEnd", StringComparison.Ordinal));
            NotesHave("Fault: ", place + " threw");
            broken = null;
            Frames(Status.Success);
            Notes("");
        }
    }

    public void A_fault_names_its_agent_its_node_and_its_stack()
    {
        Message fault = null;
        manager.OnMessage = message => fault = message;
        Play(EveryKind);
        broken = "Check";
        Frame();
        Check(fault.Level == MessageLevel.Error && fault.Agent == agent && fault.Entity.Id == 7);
        Has(fault.Node, "FragileCondition");
        Has(fault.Text, "FragileCondition.Check");
    }

    class Unprintable : Exception
    {
        public override string ToString() => throw this;
    }

    public void An_exception_that_cannot_be_printed_is_still_a_fault()
    {
        Do.Body = context => throw new Unprintable();
        Play("{'type': 'Do'}");
        Frames(Status.Failure);
        NotesHave("Fault: ", "Unprintable");
    }

    public void An_exception_in_prepare_rejects_the_tree()
    {
        broken = "Prepare";
        Equal("rejected-config", Fails(ErrorCode.Load, () => Load(Guarded), "Prepare threw").Diagnostics[0].Code);
    }

    public void A_state_that_throws_fails_a_checkpoint_and_starts_again_after_a_restore()
    {
        Play(Guarded);
        foreach (string place in new[] { "Save", "Load" })
        {
            Frames(Status.Running);
            Checkpoint checkpoint = manager.Checkpoint();
            broken = place;
            Fails(ErrorCode.Callback, () => manager.Checkpoint(), place + " threw");
            Fails(ErrorCode.Callback, () => manager.RollBack(checkpoint), place + " threw");
            manager.Restore(manager.Save());
            NotesHave("Change: ");
            broken = null;
        }
    }

    public void An_exception_in_a_managers_callback_is_a_fault_and_the_entity_lives()
    {
        ulong despawns = 0;
        manager = new Manager(library, null, entity => Reach("isAlive"), () => Reach("count") ? ++despawns : 0);
        Play("{'type': 'Idle'}", "[{'name': 'foe', 'type': 'entity'}]");
        Set("foe", new Entity(3));
        foreach (string place in new[] { "isAlive", "count" })
        {
            broken = place;
            Frame();
            NotesHave(Fault + place + " threw");
            broken = null;
            Equal(new Entity(3), Get<Entity>("foe"));
        }
    }

    public void An_exception_in_a_message_handler_reaches_the_caller_after_the_tick()
    {
        manager.OnMessage = message => throw new IOException(message.Summary);
        Play("{'type': 'Log', 'config': {'message': 'hello'}}");
        Throws<IOException>(() => manager.Tick(1), "hello");
        Equal(Status.Success, agent.Status);
    }

    public void What_is_disposed_or_removed_throws()
    {
        Play("{'type': 'Idle'}", "{'n': 1}");
        Variable<int> n = tree.Variable<int>("n");
        Checkpoint checkpoint = manager.Checkpoint();
        Agent removed = manager.Add(tree);
        removed.Remove();
        Fails(ErrorCode.Stale, () => removed.Tick(1));
        Check(!manager.TryGetAgent(removed.Id, out removed));
        tree.Dispose();
        Fails(ErrorCode.Stale, () => agent.Get(n));
        Throws<ObjectDisposedException>(() => manager.Add(tree));
        Throws<ObjectDisposedException>(() => tree.Variable<int>("n"));
        Frames(Status.Running);
        checkpoint.Dispose();
        Throws<ObjectDisposedException>(() => manager.RollBack(checkpoint));
        library.Dispose();
        manager.Dispose();
        Throws<ObjectDisposedException>(() => manager.Tick(1));
        Throws<ObjectDisposedException>(() => agent.Stop());
        Throws<ObjectDisposedException>(() => library.Load("main"));
        Throws<ObjectDisposedException>(() => library.Register(typeof(Do)));
        Throws<ObjectDisposedException>(() => new Manager(library));
    }

    public void Default_values_and_bad_arguments_throw()
    {
        Play("{'type': 'Do'}");
        Throws<InvalidOperationException>(() => default(Agent).Tick(1), "Manager.Add");
        Throws<InvalidOperationException>(() => default(Agent).Send("a"), "Manager.Add");
        Fails(ErrorCode.Null, () => default(Ticket).Finish(Status.Success));
        Fails(ErrorCode.Null, () => agent.Get(default(Variable<int>)));
        Throws<NullReferenceException>(() => Note($"{default(Context).Time}"));
        Fails(ErrorCode.Argument, () => manager.Tick(double.NaN));
        Throws<ArgumentNullException>(() => manager.Add(null));
        Throws<ArgumentNullException>(() => agent.Send(null));
        Throws<ArgumentException>(() => library.Load("main\0"), "NUL");
        Do.Body = context => context.Get(default(Key<Status>));
        Frames(Status.Failure);
        NotesHave("Fault: ", "[Config] field");
        Do.Body = context => (Status)9;
        Frames(Status.Failure);
        NotesHave("Fault: ", "9");
        Do.Body = context => context.TickChild(-1);
        Frames(Status.Failure);
        NotesHave("Fault: ", "child");
    }

    public void What_belongs_to_another_library_or_manager_is_rejected()
    {
        Play("{'type': 'Idle'}");
        using (var other = new Library(findNodes: false))
        {
            Fails(ErrorCode.Foreign, () => new Manager(other).Add(tree));
        }
        Fails(ErrorCode.Foreign, () => new Manager(library).RollBack(manager.Checkpoint()));
    }

    Status CallBack(Context context)
    {
        Fails(ErrorCode.Busy, () => manager.Tick(1));
        Fails(ErrorCode.Busy, () => agent.Remove());
        Fails(ErrorCode.Busy, () => manager.Save());
        Fails(ErrorCode.Busy, () => manager.Dispose());
        Fails(ErrorCode.Busy, () => library.Reload());
        Fails(ErrorCode.Busy, () => library.Dispose());
        return Status.Success;
    }

    public void A_call_into_a_ticking_manager_is_busy_and_changes_nothing()
    {
        Manager idle = manager;
        manager = new Manager(library);
        Do.Body = CallBack;
        Play("{'type': 'Do'}");
        Frames(Status.Success, Status.Success);
        Equal(0, idle.Count);
    }
}
