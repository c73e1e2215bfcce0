using System;
using System.IO;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Bt
{
    /// <summary>Lets a node's state be saved and rolled back although it is a class or contains references.</summary>
    /// <remarks>
    /// Without it, a node with such a state starts again after a restore or a rollback. A struct without references
    /// does not need it, because its bytes are saved.
    /// </remarks>
    public interface ISavedState
    {
        /// <summary>Writes the state.</summary>
        void Save(BinaryWriter writer);

        /// <summary>Fills in a new state. If it throws, a restored node starts again.</summary>
        /// <param name="reader">What <see cref="Save"/> wrote.</param>
        /// <param name="version">The <see cref="NodeExecutorAttribute.StateVersion"/> that it was saved with.</param>
        void Load(BinaryReader reader, int version);
    }

    // How the states of one node type are stored: as plain bytes in the agent, or as objects.
    internal abstract class StateType
    {
        // Zero if the states are objects.
        public uint PlainSize;
        public bool IsSaved;

        public abstract object Create();

        public abstract void Save(object box, BinaryWriter writer);

        public abstract object Load(BinaryReader reader, int version);
    }

    internal sealed unsafe class StateType<T> : StateType
        where T : new()
    {
        sealed class Box
        {
            public T State;
        }

#pragma warning disable 649 // It only gives T the constraint of a struct.
        struct Cell
        {
            public T State;
        }
#pragma warning restore 649

        // A state that asks to save itself is always an object.
        static readonly bool isPlain =
            !RuntimeHelpers.IsReferenceOrContainsReferences<T>() && !typeof(ISavedState).IsAssignableFrom(typeof(T));

        public StateType()
        {
            IsSaved = typeof(ISavedState).IsAssignableFrom(typeof(T));
            PlainSize = isPlain ? (uint)SizeOfPlain() : 0;
        }

        public static ref T At(IntPtr state)
        {
            if (isPlain)
                return ref Memory.At<T>((void*)state);
            return ref((Box)Roots.Get(state)).State;
        }

        public override object Create() => new Box { State = new T() };

        public override void Save(object box, BinaryWriter writer) => ((ISavedState)((Box)box).State).Save(writer);

        public override object Load(BinaryReader reader, int version)
        {
            var state = (ISavedState) new T();
            state.Load(reader, version);
            return new Box { State = (T)state };
        }

        // Marshal.SizeOf is the size after marshalling, which differs for bool and char.
        static int SizeOfPlain() => MemoryMarshal.AsBytes(new Span<Cell>(new Cell[1])).Length;
    }
}
