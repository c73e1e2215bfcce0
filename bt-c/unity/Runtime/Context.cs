using System;

namespace Bt
{
    /// <summary>A node's way to its own agent, for the length of one call.</summary>
    /// <remarks>
    /// A method that the library rejects, such as an event in a condition, throws <see cref="BtException"/>. The node
    /// then has a fault, even if it catches the exception.
    /// </remarks>
    public readonly unsafe ref struct Context
    {
        readonly ulong handle;
        readonly Native.bt_call* call;

        internal Context(ulong handle, Native.bt_call* call)
        {
            this.handle = handle;
            this.call = call;
        }

        /// <summary>The agent's entity.</summary>
        public Entity Entity => new Entity(call->entity);

        /// <summary>The seconds that this tick covers. They leave out sleep, and the rest of a service's interval.</summary>
        public double DeltaTime => call->dt;

        /// <summary>The agent's clock, in seconds.</summary>
        public double Time => call->time;

        /// <summary>Whether this is the first tick of a run.</summary>
        public bool IsStart => call->is_start != 0;

        /// <summary>The number of enabled children.</summary>
        public int ChildCount => (int)call->child_count;

        /// <summary>The agent's library, for its globals.</summary>
        public Library Library => Manager.Library;

        internal IntPtr State => call->state;

        Manager Manager => (Manager)Roots.Get(call->world);

        /// <summary>Returns the world that the agent's manager was created with.</summary>
        /// <exception cref="InvalidCastException">The manager has no world of this type.</exception>
        public T World<T>()
            where T : class
        {
            return Manager.World as T ??
                   throw new InvalidCastException($"The manager has no world of the type {typeof(T)}.");
        }

        /// <summary>Returns whether that many seconds have passed since a time, allowing a microsecond for rounding.</summary>
        public bool IsDue(double since, double seconds) => Time - since >= seconds - 1e-6;

        /// <summary>Returns the literal, or the value that the field is bound to.</summary>
        /// <exception cref="InvalidCastException">It is null and the type is a struct, or it does not fit.</exception>
        public T Get<T>(Bind<T> field)
        {
            Native.bt_value* value = call->fields + IndexOf(field.Slot);
            return field.Slot.Literal != null ? (T)field.Slot.Literal : Value.Read(value, Library).As<T>();
        }

        /// <summary>Reads a field that may be optional. Returns false if it is null.</summary>
        public bool TryGet<T>(Bind<T> field, out T value)
        {
            bool hasValue = call->fields[IndexOf(field.Slot)].type > (int)ValueKind.Null;
            value = hasValue ? Get(field) : default(T);
            return hasValue;
        }

        /// <summary>Returns the variable that the field names, or the fallback if it is unset or null.</summary>
        public T Get<T>(Key<T> field, T fallback = default(T)) => Read(field.Slot, out T value) ? value : fallback;

        /// <summary>Returns the variable that the field names, or the fallback if it is unset or null.</summary>
        public T Get<T>(Out<T> field, T fallback = default(T)) => Read(field.Slot, out T value) ? value : fallback;

        /// <summary>Reads the variable that the field names. Returns false if it is unset or null.</summary>
        public bool TryGet<T>(Key<T> field, out T value) => Read(field.Slot, out value);

        /// <summary>Reads the variable that the field names. Returns false if it is unset or null.</summary>
        public bool TryGet<T>(Out<T> field, out T value) => Read(field.Slot, out value);

        /// <summary>Writes the variable that the field names. It does nothing for an optional field that is left out.</summary>
        public void Set<T>(Out<T> field, T value)
        {
            if (typeof(T) == typeof(double))
            {
                double number = 0;
                Memory.At<T>(&number) = value;
                double* address = call->numbers[IndexOf(field.Slot)];
                if (address != null && double.IsFinite(number))
                {
                    *address = number;
                    return;
                }
            }
            Write(field.Slot, Value.From(value));
        }

        /// <summary>Unsets the variable that the field names.</summary>
        public void Unset<T>(Out<T> field) => Write(field.Slot, default(Value));

        /// <summary>Ticks a child of a decorator or a composite, which starts if it was not running.</summary>
        public Status TickChild(int index = 0)
        {
            int status;
            BtException.Check(Native.bt_tick_child(handle, unchecked((uint)index), &status));
            return (Status)status;
        }

        /// <summary>Halts a child of a decorator or a composite, if it is running.</summary>
        public void HaltChild(int index = 0) => BtException.Check(Native.bt_halt_child(handle, unchecked((uint)index)));

        /// <summary>
        /// Declares that, if it returns running, the node has nothing to do until the agent's clock reaches a time, a
        /// variable that its fields name changes, an event arrives, or a child has work.
        /// </summary>
        /// <remarks>The node may be ticked sooner, so it must check what it is waiting for, and sleep again.</remarks>
        public void Sleep(double until = double.PositiveInfinity) => BtException.Check(Native.bt_sleep(handle, until));

        /// <summary>Returns a uniform number in [0, 1) from the agent's generator, which saves and replays keep.</summary>
        public double Random()
        {
            double number;
            BtException.Check(Native.bt_random(handle, &number));
            return number;
        }

        /// <summary>Emits an event for <see cref="Bt.Manager.TryDrain"/>.</summary>
        public void Emit(string name, Value payload = default(Value))
        {
            ulong[] buffer = Packer.BufferFor(name, payload);
            fixed(ulong* start = buffer)
            {
                var packer = new Packer(start, buffer.Length, Library);
                BtException.Check(Native.bt_emit(handle, packer.Text(name).data, packer.Pack(payload)));
            }
        }

        /// <summary>Finds the first event of this name that the tick sees. Returns false if there is none.</summary>
        public bool TryReceive(string name, out Value payload)
        {
            ulong[] buffer = Packer.BufferFor(name, default(Value));
            fixed(ulong* start = buffer)
            {
                Native.bt_value value;
                byte* text = new Packer(start, buffer.Length, Library).Text(name).data;
                bool isReceived = BtException.Check(Native.bt_received(handle, text, &value));
                payload = Value.Read(&value, Library);
                return isReceived;
            }
        }

        /// <summary>Sends a line to <see cref="Bt.Manager.OnMessage"/> and to the debugger.</summary>
        public void Log(string message, MessageLevel level = MessageLevel.Info)
        {
            fixed(byte* text = Utf8.EncodeMessage(message))
            {
                BtException.Check(Native.bt_log(handle, (int)level, text));
            }
        }

        /// <summary>Hands the rest of an action's run to the game. Return <see cref="Status.Running"/> after it.</summary>
        /// <remarks>
        /// The action is not ticked again. It sleeps until the ticket is finished or it is halted, and its
        /// <c>OnEnd</c> is then called. After a restore or a rollback it starts again.
        /// </remarks>
        public Ticket Defer()
        {
            ulong ticket;
            BtException.Check(Native.bt_defer(handle, &ticket));
            return new Ticket(ticket);
        }

        uint IndexOf(Slot slot)
        {
            if (slot == null || slot.Node != call->node)
                throw NotAField();
            return slot.Index;
        }

        static Exception NotAField()
        {
            return new ArgumentException("A Bind, a Key or an Out must be a [Config] field of the node that uses it.");
        }

        bool Read<T>(Slot slot, out T value)
        {
            double* address = typeof(T) == typeof(double) ? call->numbers[IndexOf(slot)] : null;
            if (address == null || double.IsNaN(*address))
                return Convert(Read(slot), out value);
            value = Memory.At<T>(address);
            return true;
        }

        static bool Convert<T>(Value read, out T value)
        {
            value = read.HasValue ? read.As<T>() : default(T);
            return read.HasValue;
        }

        Value Read(Slot slot)
        {
            Native.bt_value value;
            BtException.Check(Native.bt_get(handle, IndexOf(slot), &value));
            return Value.Read(&value, Library);
        }

        void Write(Slot slot, Value value)
        {
            ulong[] buffer = Packer.BufferFor("", value);
            fixed(ulong* start = buffer)
            {
                BtException.Check(
                    Native.bt_set(handle, IndexOf(slot), new Packer(start, buffer.Length, Library).Pack(value)));
            }
        }
    }
}
