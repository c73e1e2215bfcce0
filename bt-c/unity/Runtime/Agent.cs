using System;

namespace Bt
{
    /// <summary>Names one of a manager's agents. It can be copied freely.</summary>
    /// <remarks>
    /// Its members throw <see cref="BtException"/> once the agent is removed, and while its manager is ticking.
    /// </remarks>
    public readonly unsafe struct Agent : IEquatable<Agent>
    {
        internal Agent(Manager manager, ulong id)
        {
            Manager = manager;
            Id = id;
        }

        /// <summary>The manager that holds it.</summary>
        public Manager Manager { get; }

        /// <summary>Its id. A game can store this: a restored manager has the agent under the same id.</summary>
        public ulong Id { get; }

        /// <summary>The game's id for the character.</summary>
        public Entity Entity => new Entity(Info.entity);

        /// <summary>The root's status in the last tick. It is null before the first, and after a stop or a restart.</summary>
        public Status? Status
        {
            get {
                int status = Info.status;
                return status == Native.BT_NO_STATUS ? default(Status?) : (Status)status;
            }
        }

        /// <summary>Its own clock, in seconds.</summary>
        public double Time => Info.time;

        /// <summary>Whether it is paused.</summary>
        public bool IsPaused => Info.is_paused != 0;

        /// <summary>Whether it was stopped, or has run once.</summary>
        public bool IsStopped => Info.is_stopped != 0;

        /// <summary>Whether frames skip it, because all its running nodes are waiting.</summary>
        public bool IsAsleep => Info.is_asleep != 0;

        /// <summary>It ticks in one of this many frames.</summary>
        public int Period => (int)Info.period;

        internal Native.bt_agent Handle => new Native.bt_agent { manager = Owner.Handle, id = Id };

        Manager Owner => Manager ?? throw new InvalidOperationException(
                                        "The agent is a default value. Create one with Manager.Add.");

        Native.bt_agent_info Info
        {
            get {
                var info = new Native.bt_agent_info { size = (uint)sizeof(Native.bt_agent_info) };
                BtException.Check(Native.bt_agent_get_info(Handle, &info));
                return info;
            }
        }

        /// <summary>Compares the managers and the ids.</summary>
        public static bool operator ==(Agent left, Agent right) => left.Equals(right);

        /// <summary>Compares the managers and the ids.</summary>
        public static bool operator !=(Agent left, Agent right) => !left.Equals(right);

        /// <summary>Advances and ticks this agent alone, even if it is asleep, in place of its manager's tick.</summary>
        public Status Tick(double deltaTime)
        {
            int status;
            Owner.Finish(Native.bt_agent_tick(Handle, deltaTime, &status));
            return (Status)status;
        }

        /// <summary>Returns a variable, or the fallback if it is unset or null.</summary>
        /// <exception cref="InvalidCastException">The value is not of that type.</exception>
        public T Get<T>(Variable<T> variable, T fallback = default(T))
        {
            return TryGet(variable, out T value) ? value : fallback;
        }

        /// <summary>Reads a variable. Returns false if it is unset or null.</summary>
        /// <exception cref="InvalidCastException">The value is not of that type.</exception>
        public bool TryGet<T>(Variable<T> variable, out T value)
        {
            Native.bt_value found;
            BtException.Check(Native.bt_agent_get(Handle, variable.Handle, &found));
            Value read = Value.Read(&found, Manager.Library);
            value = read.HasValue ? read.As<T>() : default(T);
            return read.HasValue;
        }

        /// <summary>Writes a variable, and wakes the agent if it is waiting for that.</summary>
        /// <exception cref="BtException">The value does not fit the variable.</exception>
        public void Set<T>(Variable<T> variable, T value) => Write(variable.Handle, Value.From(value));

        /// <summary>Unsets a variable.</summary>
        public void Unset<T>(Variable<T> variable) => Write(variable.Handle, default(Value));

        /// <summary>Sends an event, which the agent sees during its next tick.</summary>
        public void Send(string name, Value payload = default(Value))
        {
            ulong[] buffer = Packer.BufferFor(name, payload);
            fixed(ulong* start = buffer)
            {
                var packer = new Packer(start, buffer.Length, Owner.Library);
                BtException.Check(Native.bt_agent_send(Handle, packer.Text(name).data, packer.Pack(payload)));
            }
        }

        /// <summary>Makes it tick in one of every that many frames, with the time since its last tick.</summary>
        public void SetPeriod(int frames)
        {
            if (frames < 1)
                throw new ArgumentOutOfRangeException(nameof(frames));
            BtException.Check(Native.bt_agent_set_period(Handle, (uint)frames));
        }

        /// <summary>Stops its ticks and its clock, until <see cref="Resume"/>.</summary>
        public void Pause() => Control(Native.BT_PAUSE);

        /// <summary>Ends a pause.</summary>
        public void Resume() => Control(Native.BT_RESUME);

        /// <summary>Halts its running nodes. Ticks then do nothing, until <see cref="Restart"/>.</summary>
        public void Stop() => Control(Native.BT_STOP);

        /// <summary>Halts its running nodes. The next tick starts at the root, with the same variables.</summary>
        public void Restart() => Control(Native.BT_RESTART);

        /// <summary>Halts its running nodes, and removes it. Its id is not used again, except after a restore or a rollback.</summary>
        public void Remove() => Owner.Finish(Native.bt_agent_remove(Handle));

        /// <summary>Saves this agent, without the globals, as one line of JSON.</summary>
        public string Save()
        {
            Native.bt_text save;
            BtException.Check(Native.bt_agent_save(Handle, &save));
            return Utf8.Decode(save);
        }

        /// <summary>Takes on the state that <see cref="Save"/> returned, as in <see cref="Bt.Manager.Restore"/>.</summary>
        /// <exception cref="BtException">The save is damaged, or the mapper threw. Nothing changes.</exception>
        public void Restore(string save, Func<Entity, Entity> mapEntity = null)
        {
            new Restoring { Manager = Owner, Map = mapEntity }.Run(save, Handle);
        }

        /// <inheritdoc/>
        public bool Equals(Agent other) => Manager == other.Manager && Id == other.Id;

        /// <inheritdoc/>
        public override bool Equals(object obj) => obj is Agent && Equals((Agent)obj);

        /// <inheritdoc/>
        public override int GetHashCode() => Id.GetHashCode();

        /// <summary>Returns "agent" and its id, as in messages.</summary>
        public override string ToString() => $"agent {Id}";

        void Control(int command) => Owner.Finish(Native.bt_agent_control(Handle, command));

        void Write(ulong variable, Value value)
        {
            ulong[] buffer = Packer.BufferFor("", value);
            fixed(ulong* start = buffer)
            {
                BtException.Check(
                    Native.bt_agent_set(Handle, variable, new Packer(start, buffer.Length, Owner.Library).Pack(value)));
            }
        }
    }
}
