namespace Bt
{
    /// <summary>What a node returns from a tick.</summary>
    public enum Status
    {
        /// <summary>The node has failed.</summary>
        Failure = 0,
        /// <summary>The node has succeeded.</summary>
        Success = 1,
        /// <summary>The node needs more ticks.</summary>
        Running = 2,
    }

    /// <summary>How a node's run ended.</summary>
    public enum Ending
    {
        /// <summary>It failed, or had a fault.</summary>
        Failure = 0,
        /// <summary>It succeeded.</summary>
        Success = 1,
        /// <summary>It was halted.</summary>
        Halted = 3,
    }

    /// <summary>The base of every node class.</summary>
    /// <remarks>
    /// There is one object for each node in a tree, and all the tree's agents share it. Keep what differs between
    /// agents in a state or in variables. An exception in a tick is a fault, and the node fails.
    /// </remarks>
    public abstract class NodeBase
    {
        internal NodeBase()
        {
        }

        internal abstract string Kind { get; }

        /// <summary>Runs when a tree loads, after the fields are set. An exception rejects the tree.</summary>
        /// <remarks>The editor calls this and the constructor on threads of its own.</remarks>
        public virtual void Prepare()
        {
        }

        internal virtual StateType CreateStateType() => null;

        internal abstract Status CallTick(Context context);

        internal virtual void CallEnd(Context context, Ending ending)
        {
        }

        internal virtual bool CallAllows(Context context) => true;
    }

    /// <summary>A node that answers yes or no, and changes nothing. It can have an <c>abortType</c>.</summary>
    public abstract class ConditionNode : NodeBase
    {
        internal override string Kind => "condition";

        /// <summary>Returns whether the condition holds.</summary>
        public abstract bool Check(Context context);

        internal override Status CallTick(Context context) => Check(context) ? Status.Success : Status.Failure;
    }

    /// <summary>The base of actions, decorators and composites without a state.</summary>
    public abstract class Executor : NodeBase
    {
        internal Executor()
        {
        }

        /// <summary>Does one tick's work.</summary>
        public abstract Status Execute(Context context);

        /// <summary>Runs once after each run, whether the node succeeded, failed or was halted.</summary>
        public virtual void OnEnd(Context context, Ending ending)
        {
        }

        internal override Status CallTick(Context context) => Execute(context);

        internal override void CallEnd(Context context, Ending ending) => OnEnd(context, ending);
    }

    /// <summary>The base of actions, decorators and composites with a state for each agent.</summary>
    /// <typeparam name="TState">
    /// A struct without references is zeroed at each start, is saved as its bytes, and allocates nothing. Any other
    /// type is created at each start, and is saved if it implements <see cref="ISavedState"/>.
    /// </typeparam>
    public abstract class Executor<TState> : NodeBase
        where TState : new()
    {
        internal Executor()
        {
        }

        /// <summary>Does one tick's work.</summary>
        public abstract Status Execute(Context context, ref TState state);

        /// <summary>Runs once after each run, whether the node succeeded, failed or was halted.</summary>
        public virtual void OnEnd(Context context, ref TState state, Ending ending)
        {
        }

        internal override StateType CreateStateType() => new StateType<TState>();

        internal override Status CallTick(Context context) => Execute(context, ref StateType<TState>.At(context.State));

        internal override void CallEnd(Context context, Ending ending)
        {
            OnEnd(context, ref StateType<TState>.At(context.State), ending);
        }
    }

    /// <summary>A node that does something, and has no child.</summary>
    public abstract class ActionNode : Executor
    {
        internal override string Kind => "action";
    }

    /// <summary>An action with a state for each agent.</summary>
    public abstract class ActionNode<TState> : Executor<TState>
        where TState : new()
    {
        internal override string Kind => "action";
    }

    /// <summary>A node that runs its one child with <see cref="Context.TickChild"/>.</summary>
    public abstract class DecoratorNode : Executor
    {
        internal override string Kind => "decorator";

        /// <summary>Returns whether an observing decorator would let its child start. It must change nothing.</summary>
        public virtual bool Allows(Context context) => true;

        internal override bool CallAllows(Context context) => Allows(context);
    }

    /// <summary>A decorator with a state for each agent.</summary>
    public abstract class DecoratorNode<TState> : Executor<TState>
        where TState : new()
    {
        internal override string Kind => "decorator";

        /// <summary>Returns whether an observing decorator would let its child start. It must change nothing.</summary>
        public virtual bool Allows(Context context, TState state) => true;

        internal override bool CallAllows(Context context) => Allows(context, StateType<TState>.At(context.State));
    }

    /// <summary>A node that runs any number of children with <see cref="Context.TickChild"/>.</summary>
    public abstract class CompositeNode : Executor
    {
        internal override string Kind => "composite";
    }

    /// <summary>A composite with a state for each agent.</summary>
    public abstract class CompositeNode<TState> : Executor<TState>
        where TState : new()
    {
        internal override string Kind => "composite";
    }

    /// <summary>A node that does work at each <c>tickInterval</c> while its one child runs.</summary>
    public abstract class ServiceNode : NodeBase
    {
        internal override string Kind => "service";

        /// <summary>Runs once an interval. Measure that with <see cref="Context.Time"/>, not the delta time.</summary>
        public abstract void Tick(Context context);

        /// <summary>Runs once after each run in which <see cref="Tick"/> was called.</summary>
        public virtual void OnEnd(Context context)
        {
        }

        internal override Status CallTick(Context context)
        {
            Tick(context);
            return Status.Success;
        }

        internal override void CallEnd(Context context, Ending ending) => OnEnd(context);
    }

    /// <summary>A service with a state for each agent, as in <see cref="Executor{TState}"/>.</summary>
    public abstract class ServiceNode<TState> : NodeBase
        where TState : new()
    {
        internal override string Kind => "service";

        /// <summary>Runs once an interval. Measure that with <see cref="Context.Time"/>, not the delta time.</summary>
        public abstract void Tick(Context context, ref TState state);

        /// <summary>Runs once after each run in which <see cref="Tick"/> was called.</summary>
        public virtual void OnEnd(Context context, ref TState state)
        {
        }

        internal override StateType CreateStateType() => new StateType<TState>();

        internal override Status CallTick(Context context)
        {
            Tick(context, ref StateType<TState>.At(context.State));
            return Status.Success;
        }

        internal override void CallEnd(Context context, Ending ending)
        {
            OnEnd(context, ref StateType<TState>.At(context.State));
        }
    }
}
