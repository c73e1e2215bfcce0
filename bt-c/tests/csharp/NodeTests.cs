// Each kind of node, what a context offers, tickets and garbage.

using System;
using System.Linq;
using System.Threading;
using Bt;

class NodeTests : Suite
{
    bool isAlarmed;
    bool isOpen = true;

    [NodeExecutor]
    class CountToTwo : ActionNode<int>
    {
        public override Status Execute(Context context, ref int count)
        {
            Note($"{context.Entity} {context.IsStart} {count} at {context.Time}");
            return ++count == 2 ? Status.Success : Status.Running;
        }

        public override void OnEnd(Context context, ref int count, Ending ending) => Note($"end {ending} {count}");
    }

    public void An_action_has_a_new_state_at_each_start_and_ends_once()
    {
        Play("{'type': 'CountToTwo'}");
        Frames(Status.Running, Status.Success, Status.Running);
        agent.Remove();
        Notes("7 True 0 at 1; 7 False 1 at 2; end Success 2; 7 True 0 at 3; end Halted 1");
    }

    [NodeExecutor(KeepsState = true)]
    class Tally : ActionNode<long>
    {
        public override Status Execute(Context context, ref long count)
        {
            Note($"{context.Entity}:{++count}");
            return Status.Success;
        }
    }

    public void A_kept_state_outlasts_a_run_and_belongs_to_one_agent()
    {
        Play("{'type': 'Tally'}");
        Frame();
        manager.Add(tree, new Entity(8));
        Frame();
        Notes("7:1; 7:2; 8:1");
    }

    [NodeExecutor]
    class Alarmed : ConditionNode
    {
        public override bool Check(Context context) => context.World<NodeTests>().isAlarmed;
    }

    [NodeExecutor(Observes = AbortType.Both)]
    class Gate : DecoratorNode
    {
        public override bool Allows(Context context) => context.World<NodeTests>().isOpen;

        public override Status Execute(Context context) => context.TickChild();
    }

    public void A_condition_and_a_decorator_abort_what_they_observe()
    {
        Play(@"{'type': 'Selector', 'children': [
            {'type': 'Sequence', 'children': [{'type': 'Alarmed', 'abortType': 'both'}, {'type': 'Succeed'}]},
            {'type': 'Gate', 'abortType': 'self', 'children': [{'type': 'Busy'}]}]}");
        Frames(Status.Running);
        isAlarmed = true;
        Frames(Status.Success);
        Notes("end Halted");
        isAlarmed = false;
        Frames(Status.Running);
        isOpen = false;
        Frames(Status.Failure, Status.Failure);
        Notes("end Halted");
    }

    [NodeExecutor]
    class Turns : CompositeNode<int>
    {
        public override Status Execute(Context context, ref int turn)
        {
            context.HaltChild(turn);
            turn = (turn + 1) % context.ChildCount;
            return context.TickChild(turn);
        }
    }

    public void A_composite_ticks_and_halts_its_children()
    {
        Play("{'type': 'Turns', 'children': [{'type': 'Fail'}, {'type': 'Busy'}]}");
        Frames(Status.Running, Status.Failure);
        Notes("end Halted");
    }

    [NodeExecutor]
    class Sense : ServiceNode<int>
    {
        public override void Tick(Context context, ref int calls) => Note($"{++calls} at {context.Time}");

        public override void OnEnd(Context context, ref int calls) => Note($"end {calls}");
    }

    public void A_service_is_called_at_its_interval()
    {
        Play(@"{'type': 'Sense', 'config': {'tickInterval': 2},
            'children': [{'type': 'Wait', 'config': {'duration': 3}}]}");
        Frames(Status.Running, Status.Running, Status.Running, Status.Success);
        Notes("1 at 1; 2 at 3; end 2");
    }

    static Status Nap(Context context)
    {
        Note($"{context.Time}");
        if (!context.TryReceive("wake", out Value payload))
        {
            context.Sleep();
            return Status.Running;
        }
        context.Emit("woke", new Value[] { payload, 2 });
        context.Log("awake");
        return Status.Success;
    }

    public void A_sleeping_node_wakes_for_an_event_and_emits_one()
    {
        Do.Body = Nap;
        Play("{'type': 'Do'}");
        Frames(Status.Running, Status.Running);
        Check(agent.IsAsleep);
        agent.Send("wake", "up");
        Frames(Status.Success);
        Notes("1; 3; Log: awake");
        Check(manager.TryDrain(out AgentEvent woke) && woke.Agent == agent && !manager.TryDrain(out AgentEvent _));
        Equal("woke 7 [up, 2]", $"{woke.Name} {woke.Entity} {woke.Payload}");
    }

    static Status Draw(Context context)
    {
        Note($"{context.Random()}");
        return Status.Success;
    }

    public void Random_numbers_follow_the_seed()
    {
        Do.Body = Draw;
        Load("{'type': 'Do'}");
        foreach (ulong seed in new ulong[] { 1, 1, 2 })
            manager.Add(tree, seed: seed).Tick(1);
        string[] drawn = TakeNotes().Replace(" ", "").Split(';');
        Check(drawn[0] == drawn[1] && drawn[1] != drawn[2]);
    }

    public void An_agent_is_paused_stopped_and_restarted()
    {
        Play("{'type': 'Busy'}");
        Equal(null, agent.Status);
        Frame();
        agent.Pause();
        Frame();
        Check(agent.IsPaused && agent.Time == 1);
        agent.Resume();
        agent.Stop();
        Check(agent.IsStopped && !agent.IsPaused);
        Notes("end Halted");
        agent.Restart();
        Frames(Status.Running);
        agent.SetPeriod(3);
        Equal(3, agent.Period);
        Agent other = manager.Add(tree);
        agent.SetPeriod(1);
        manager.SetFrameCap(1);
        manager.Tick(1);
        manager.Tick(1);
        Check(manager.GetAgents().SequenceEqual(new[] { agent, other }) && other.Status == Status.Running);
    }

    public void A_variable_forgets_a_despawned_entity()
    {
        ulong despawns = 0;
        manager =
            new Manager(library, isAlive: entity => entity.Id != 3 || despawns == 0, despawnCount: () => despawns);
        Play("{'type': 'Idle'}", "[{'name': 'foe', 'type': 'entity'}]");
        Set("foe", new Entity(3));
        Frame();
        Equal(new Entity(3), Get<Entity>("foe"));
        despawns++;
        Frame();
        Check(!agent.TryGet(tree.Variable<Entity>("foe"), out Entity _));
    }

    [NodeExecutor]
    class Move : Busy
    {
        public static Ticket Ticket;

        public override Status Execute(Context context)
        {
            Note($"move");
            Ticket = context.Defer();
            return Status.Running;
        }
    }

    public void A_deferred_action_sleeps_until_another_thread_finishes_its_ticket()
    {
        Play("{'type': 'Move'}");
        Frames(Status.Running, Status.Running);
        Check(agent.IsAsleep);
        Fails(ErrorCode.Argument, () => Move.Ticket.Finish(Status.Running));
        var thread = new Thread(() => Note($"{Move.Ticket.Finish(Status.Success)}"));
        thread.Start();
        thread.Join();
        Check(!Move.Ticket.Finish(Status.Failure));
        Frames(Status.Success);
        Notes("move; True; end Success");
    }

    public void A_ticket_ends_with_its_run()
    {
        Play("{'type': 'Move'}");
        Frame();
        agent.Restart();
        Check(!Move.Ticket.Finish(Status.Success));
        Frame();
        Notes("move; end Halted; move");
        manager.Restore(manager.Save());
        Check(!Move.Ticket.Finish(Status.Success));
        Frames(Status.Running);
        NotesHave("Change: ", "move");
        library.Dispose();
        Check(!Move.Ticket.Finish(Status.Success));
    }

    [NodeExecutor]
    class Everything : ActionNode<Vec3>
    {
        public static Ticket Ticket;

        [Config]
        public Bind<Gait> Gait = global::Gait.Walk;
        [Config]
        public Bind<string> Word = "";
        [Config]
        public Bind<float> Speed = 1;
        [Config]
        public Out<int> Count = "count";
        [Config]
        public Out<Vec3> Place = "place";
        [Config]
        public Out<Gait> How = "how";
        [Config]
        public Out<Entity> Foe = "foe";
        [Config]
        public Out<Sword> Held = "held";
        [Config]
        public Out<Value> Any = "any";

        public override Status Execute(Context context, ref Vec3 state)
        {
            state.X += context.Get(Speed) + context.Get(Word).Length + context.Random();
            context.Set(Count, context.Get(Count) + 1);
            context.Set(Place, state);
            context.Set(How, context.Get(Gait));
            context.Set(Foe, context.Entity);
            context.Set(Held, context.Get(Held));
            context.TryReceive("ping", out Value payload);
            context.Set(Any, payload);
            context.Emit("pong", context.Get(Place));
            if (!context.IsStart)
                Ticket = context.Defer();
            return Status.Running;
        }

        public override void OnEnd(Context context, ref Vec3 state, Ending ending) => context.Unset(Any);
    }

    const string EveryVariable = @"[{'name': 'count', 'type': 'number'}, {'name': 'place', 'type': 'vector3'},
        {'name': 'how', 'type': 'string', 'default': 'run'}, {'name': 'foe', 'type': 'entity'},
        {'name': 'held', 'type': 'object'}, {'name': 'any', 'type': 'any'}]";

    long BytesOf(Action work)
    {
        long before = GC.GetAllocatedBytesForCurrentThread();
        for (int frame = 0; frame < 300; frame++)
            work();
        return GC.GetAllocatedBytesForCurrentThread() - before;
    }

    public void A_steady_tick_allocates_nothing()
    {
        manager = new Manager(library, this, entity => true);
        Play(@"{'type': 'Gate', 'abortType': 'self', 'children': [{'type': 'Selector', 'children': [
            {'type': 'Alarmed'}, {'type': 'Everything', 'bindings': {'gait': 'how', 'word': 'how'}}]}]}",
             EveryVariable);
        var sword = new Sword();
        Set("held", sword);
        Frames(Status.Running, Status.Running);
        int events = 0;
        Action frame = () =>
        {
            Everything.Ticket.Finish(Status.Success);
            agent.Send("ping", "text");
            Set("held", sword);
            Set("how", Get<Gait>("how"));
            manager.Tick(0.1);
            while (manager.TryDrain(out AgentEvent pong))
                events++;
        };
        BytesOf(frame);
        events = 0;
        Equal(0, BytesOf(frame));
        Equal(200, events);
        // The measure does see a small object.
        Check(BytesOf(() => sword = new Sword()) >= 300 * 8);
    }

    public void Managers_tick_on_several_threads_at_once()
    {
        Load("{'type': 'Copy', 'config': {'from': 'from', 'count': 'n'}}",
             "[{'name': 'from', 'type': 'any', 'default': 'a'}, {'name': 'to', 'type': 'any'}, " +
                 "{'name': 'n', 'type': 'number'}]");
        Agent[] agents = Enumerable.Range(0, 4).Select(index => new Manager(library).Add(tree)).ToArray();
        Thread[] threads = Array.ConvertAll(agents, one => new Thread(() => TickAndCollect(one.Manager)));
        Array.ForEach(threads, thread => thread.Start());
        Array.ForEach(threads, thread => thread.Join());
        foreach (Agent one in agents)
            Equal(2010, one.Get(tree.Variable<int>("n")));
    }

    static void TickAndCollect(Manager own)
    {
        for (int frame = 0; frame < 2000; frame++)
        {
            own.Tick(1);
            if (frame % 500 == 0)
                GC.Collect();
        }
    }
}
