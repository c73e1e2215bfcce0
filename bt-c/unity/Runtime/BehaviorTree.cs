using System.Collections.Generic;

namespace Bt
{
    /// <summary>A checked and compiled tree. After a reload it stands for the new version.</summary>
    /// <remarks>Disposing it ends its <see cref="Variable{T}"/> handles. Its agents keep running.</remarks>
    public sealed class BehaviorTree : NativeObject
    {
        readonly Dictionary<string, ulong> variables = new Dictionary<string, ulong>();

        internal BehaviorTree(ulong handle, Library library)
        {
            Open(handle, library);
        }

        /// <summary>Looks up a variable or a global that the tree declares or uses.</summary>
        /// <exception cref="BtException">The tree has no such variable.</exception>
        public Variable<T> Variable<T>(string name) => new Variable<T>(Find(name));

        internal override void OnFreed()
        {
            lock (variables)
            {
                foreach (KeyValuePair<string, ulong> variable in variables)
                    Native.bt_free(variable.Value);
                variables.Clear();
            }
        }

        unsafe ulong Find(string name)
        {
            lock (variables)
            {
                if (variables.TryGetValue(Utf8.CheckName(name, nameof(name)), out ulong known))
                    return known;
                ulong variable;
                fixed(byte* key = Utf8.Encode(name, nameof(name)))
                {
                    BtException.Check(Native.bt_tree_variable(Handle, key, &variable));
                }
                variables.Add(name, variable);
                return variable;
            }
        }
    }

    /// <summary>A variable that has been looked up. It works for any agent of its tree's library.</summary>
    /// <typeparam name="T">Any type that <see cref="Value"/> converts to, or <see cref="Value"/> itself.</typeparam>
    public readonly struct Variable<T>
    {
        internal readonly ulong Handle;

        internal Variable(ulong handle)
        {
            Handle = handle;
        }
    }
}
