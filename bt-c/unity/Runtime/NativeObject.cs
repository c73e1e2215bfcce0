using System;
using System.Collections.Generic;

namespace Bt
{
    /// <summary>An object of the native library's. It lasts until it or its owner is disposed.</summary>
    /// <remarks>
    /// There is no finalizer, because freeing calls back into C#. A library owns its trees, managers and editors,
    /// and a manager owns its checkpoints.
    /// </remarks>
    public abstract class NativeObject : IDisposable
    {
        readonly List<NativeObject> owned = new List<NativeObject>();
        List<NativeObject> siblings;
        ulong handle;

        internal NativeObject()
        {
        }

        internal ulong Handle => handle != 0 ? handle : throw new ObjectDisposedException(GetType().FullName);

        /// <summary>Frees it and all that it owns. A second call does nothing.</summary>
        /// <exception cref="BtException">It is in use, as a manager is during its tick.</exception>
        public void Dispose()
        {
            if (handle == 0)
                return;
            // A manager that is ticking must throw before anything is freed.
            foreach (Manager manager in Owned<Manager>())
                manager.ThrowIfTicking();
            // The editor's threads must stop first.
            foreach (EditorServer editor in Owned<EditorServer>())
                editor.Dispose();
            foreach (Manager manager in Owned<Manager>())
                manager.Dispose();
            BtException.Check(Native.bt_free(handle));
            handle = 0;
            foreach (NativeObject other in Owned<NativeObject>())
                other.Dispose();
            lock (siblings)
            {
                siblings.RemoveAt(siblings.LastIndexOf(this));
            }
            OnFreed();
        }

        internal void Open(ulong opened, NativeObject owner) => Open(opened, owner.owned);

        internal void Open(ulong opened, List<NativeObject> list)
        {
            handle = opened;
            siblings = list;
            lock (siblings)
            {
                siblings.Add(this);
            }
        }

        internal NativeObject[] Owned<T>()
        {
            lock (owned)
            {
                return owned.FindAll(other => other is T).ToArray();
            }
        }

        internal NativeObject OwnedAt(int index)
        {
            lock (owned)
            {
                return index < owned.Count ? owned[index] : null;
            }
        }

        internal virtual void OnFreed()
        {
        }
    }
}
