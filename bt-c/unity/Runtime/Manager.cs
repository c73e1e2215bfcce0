using System;

namespace Bt
{
    /// <summary>Holds agents, and ticks those that have work.</summary>
    /// <remarks>
    /// One thread at a time may use a manager, and different managers may tick at once. Disposing it calls no node's
    /// <c>OnEnd</c>, so stop its agents first if they must clean up.
    /// </remarks>
    public sealed unsafe class Manager : NativeObject
    {
        internal readonly Inbox Inbox = new Inbox();
        internal readonly object World;
        internal readonly Func<Entity, bool> IsAlive;
        internal readonly Func<ulong> DespawnCount;
        readonly IntPtr root;

        /// <summary>Creates a manager for the trees of a library.</summary>
        /// <param name="library">The library, which owns the manager.</param>
        /// <param name="world">What nodes get from <see cref="Context.World{T}"/>.</param>
        /// <param name="isAlive">Returns false for a despawned entity. Variables that hold it become null.</param>
        /// <param name="despawnCount">
        /// Returns a number that changes with each despawn. With it, a frame checks the entities of sleeping agents
        /// only after a despawn.
        /// </param>
        public Manager(Library library, object world = null, Func<Entity, bool> isAlive = null,
                       Func<ulong> despawnCount = null)
        {
            Library = library ?? throw new ArgumentNullException(nameof(library));
            World = world;
            IsAlive = isAlive;
            DespawnCount = despawnCount;
            ulong owner = library.Handle;
            root = Roots.Add(this);
            var options = new Native.bt_manager_options {
                size = (uint)sizeof(Native.bt_manager_options),
                world = root,
                on_message = HostCallbacks.Message,
                is_alive = isAlive == null ? IntPtr.Zero : HostCallbacks.IsAlive,
                despawn_count = despawnCount == null ? IntPtr.Zero : HostCallbacks.DespawnCount,
            };
            ulong handle;
            int result = Native.bt_manager_new(owner, &options, &handle);
            if (result < 0)
                Roots.Remove(root);
            BtException.Check(result);
            Open(handle, library);
        }

        /// <summary>The library that its trees come from.</summary>
        public Library Library { get; }

        /// <summary>
        /// Receives faults, log lines, and what a restore or a reload could not keep. If it is null, they go to
        /// <see cref="Bt.Library.OnMessage"/>.
        /// </summary>
        /// <remarks>It runs after the tick that caused the message, so it can use the manager.</remarks>
        public Action<Message> OnMessage { get; set; }

        /// <summary>The number of agents.</summary>
        public int Count
        {
            get {
                UIntPtr count;
                BtException.Check(Native.bt_manager_agents(Handle, null, UIntPtr.Zero, &count));
                return (int)count;
            }
        }

        /// <summary>Creates an agent.</summary>
        /// <param name="tree">The tree that it runs.</param>
        /// <param name="entity">The game's id for the character, which nodes receive.</param>
        /// <param name="seed">Seeds its random numbers. The same tree, seed and inputs give the same run.</param>
        /// <param name="runOnce">Whether it stops when its root finishes. Otherwise it starts again.</param>
        public Agent Add(BehaviorTree tree, Entity entity = default(Entity), ulong seed = 0, bool runOnce = false)
        {
            if (tree == null)
                throw new ArgumentNullException(nameof(tree));
            var options = new Native.bt_agent_options {
                size = (uint)sizeof(Native.bt_agent_options),
                run_once = runOnce ? 1 : 0,
                entity = entity.Id,
                seed = seed,
            };
            Native.bt_agent agent;
            BtException.Check(Native.bt_agent_new(Handle, tree.Handle, &options, &agent));
            return new Agent(this, agent.id);
        }

        /// <summary>Finds an agent by its <see cref="Agent.Id"/>. Returns false if there is none.</summary>
        public bool TryGetAgent(ulong id, out Agent agent)
        {
            var info = new Native.bt_agent_info { size = (uint)sizeof(Native.bt_agent_info) };
            int result = Native.bt_agent_get_info(new Agent(this, id).Handle, &info);
            bool isFound = result != (int)ErrorCode.Stale && BtException.Check(result);
            agent = isFound ? new Agent(this, id) : default(Agent);
            return isFound;
        }

        /// <summary>Returns a new array of the agents.</summary>
        public Agent[] GetAgents()
        {
            var found = new Native.bt_agent[Count];
            UIntPtr count;
            fixed(Native.bt_agent* first = found)
            {
                BtException.Check(Native.bt_manager_agents(Handle, first, (UIntPtr)found.Length, &count));
            }
            var agents = new Agent[Math.Min(found.Length, (int)count)];
            for (int index = 0; index < agents.Length; index++)
                agents[index] = new Agent(this, found[index].id);
            return agents;
        }

        /// <summary>Advances time, and ticks every agent that is awake and due.</summary>
        /// <remarks>A node's fault goes to <see cref="OnMessage"/>, and is not thrown.</remarks>
        /// <exception cref="BtException">The time is negative or not finite, or the manager is in use.</exception>
        public void Tick(double deltaTime) => Finish(Native.bt_manager_tick(Handle, deltaTime));

        /// <summary>Limits a frame to this many agents, taken in turn. 0 removes the limit.</summary>
        public void SetFrameCap(int agents)
        {
            if (agents < 0)
                throw new ArgumentOutOfRangeException(nameof(agents));
            BtException.Check(Native.bt_manager_set_frame_cap(Handle, (UIntPtr)agents));
        }

        /// <summary>Takes the oldest event that a node has emitted. Returns false if there is none.</summary>
        public bool TryDrain(out AgentEvent emitted)
        {
            var found = new Native.bt_event { size = (uint)sizeof(Native.bt_event) };
            bool isFound = BtException.Check(Native.bt_manager_drain(Handle, &found));
            emitted = isFound ? new AgentEvent(&found, this) : default(AgentEvent);
            return isFound;
        }

        /// <summary>Saves every agent, with the globals, as one line of JSON.</summary>
        /// <remarks>
        /// It leaves out events that have not been drained, the game's own objects, and a state whose
        /// <see cref="ISavedState.Save"/> throws.
        /// </remarks>
        public string Save()
        {
            Native.bt_text save;
            BtException.Check(Native.bt_manager_save(Handle, &save));
            return Utf8.Decode(save);
        }

        /// <summary>Replaces the agents with those of a save, under their old ids. No <c>OnEnd</c> is called.</summary>
        /// <remarks>
        /// Undrained events are discarded. Forget each <see cref="Agent"/> that the save lacks, because new agents get
        /// their ids, as they would have in the saved game.
        /// </remarks>
        /// <param name="save">What <see cref="Save"/> returned.</param>
        /// <param name="mapEntity">
        /// Returns today's id for a saved entity, or <see cref="Entity.None"/> if it is gone. It is not called for the
        /// entities in a node's state.
        /// </param>
        /// <exception cref="BtException">
        /// The save is damaged, one of its trees is not loaded, or <paramref name="mapEntity"/> threw. Nothing changes.
        /// </exception>
        public void Restore(string save, Func<Entity, Entity> mapEntity = null)
        {
            new Restoring { Manager = this, Map = mapEntity }.Run(save, null);
        }

        /// <summary>Copies the state of the agents in memory. This is much faster than a save.</summary>
        /// <exception cref="BtException">An <see cref="ISavedState"/> threw an exception.</exception>
        public Checkpoint Checkpoint()
        {
            ulong checkpoint;
            BtException.Check(Native.bt_manager_checkpoint(Handle, &checkpoint));
            return new Checkpoint(checkpoint, this);
        }

        /// <summary>Returns to a checkpoint, which can be used again. No <c>OnEnd</c> is called.</summary>
        /// <remarks>Undrained events and the ids of later agents are treated as in <see cref="Restore"/>.</remarks>
        /// <exception cref="BtException">The checkpoint is another manager's.</exception>
        public void RollBack(Checkpoint checkpoint)
        {
            if (checkpoint == null)
                throw new ArgumentNullException(nameof(checkpoint));
            Finish(Native.bt_manager_roll_back(Handle, checkpoint.Handle));
        }

        /// <summary>Hashes all that decides what the agents do next, so that peers in lockstep can compare it.</summary>
        public ulong ComputeHash()
        {
            ulong hash;
            BtException.Check(Native.bt_manager_hash(Handle, &hash));
            return hash;
        }

        // Ends a call in which nodes may have run.
        internal void Finish(int result)
        {
            BtException.Check(result);
            Inbox.Deliver(OnMessage ?? Library.OnMessage);
        }

        internal void ThrowIfTicking()
        {
            UIntPtr count;
            BtException.Check(Native.bt_manager_agents(Handle, null, UIntPtr.Zero, &count));
        }

        internal override void OnFreed() => Roots.Remove(root);
    }

    /// <summary>A copy of a manager's state in memory, for <see cref="Manager.RollBack"/>.</summary>
    public sealed class Checkpoint : NativeObject
    {
        internal Checkpoint(ulong handle, Manager manager)
        {
            Open(handle, manager);
        }
    }

    /// <summary>An event that a node emitted.</summary>
    public readonly struct AgentEvent
    {
        internal unsafe AgentEvent(Native.bt_event* emitted, Manager manager)
        {
            Agent = new Agent(manager, emitted->agent.id);
            Entity = new Entity(emitted->entity);
            Name = Utf8.Decode(emitted->name);
            Payload = Value.Read(&emitted->payload, manager.Library);
        }

        /// <summary>The agent that emitted it.</summary>
        public Agent Agent { get; }

        /// <summary>That agent's entity, or <see cref="Bt.Entity.None"/> if the agent has been removed.</summary>
        public Entity Entity { get; }

        /// <summary>Its name.</summary>
        public string Name { get; }

        /// <summary>What came with it.</summary>
        public Value Payload { get; }
    }
}
