using System;

namespace Bt
{
    /// <summary>A field that a tree sets to a literal, or binds to a variable or an expression.</summary>
    /// <example><code>[Config] public Bind&lt;double&gt; Speed = 5;</code></example>
    public readonly struct Bind<T>
    {
        internal readonly Slot Slot;

        Bind(Slot slot)
        {
            Slot = slot;
        }

        /// <summary>Sets the field's default.</summary>
        public static implicit operator Bind<T>(T value) => new Bind<T>(new Slot { Literal = value });
    }

    /// <summary>A field that names a variable for the node to read.</summary>
    /// <example><code>[Config] public Key&lt;Entity&gt; Target = "target";</code></example>
    public readonly struct Key<T>
    {
        internal readonly Slot Slot;

        Key(Slot slot)
        {
            Slot = slot;
        }

        /// <summary>Sets the name of the variable that the field has by default.</summary>
        public static implicit operator Key<T>(string variable) => new Key<T>(new Slot { Literal = variable });
    }

    /// <summary>A field that names a variable for the node to write, and to read.</summary>
    /// <example><code>[Config] public Out&lt;bool&gt; IsAiming = "isAiming";</code></example>
    public readonly struct Out<T>
    {
        internal readonly Slot Slot;

        Out(Slot slot)
        {
            Slot = slot;
        }

        /// <summary>Sets the name of the variable that the field has by default.</summary>
        public static implicit operator Out<T>(string variable) => new Out<T>(new Slot { Literal = variable });
    }

    // The content of those three. It is not generic, so that reflection can create it under
    // ahead-of-time compilation.
    internal sealed class Slot
    {
        // The root of the node that has the field, or zero before a tree has loaded it.
        public IntPtr Node;
        public uint Index;
        // The default before a load. After it, a Bind's literal if that is a string or an array.
        public object Literal;
    }
}
