using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

namespace Bt
{
    // The game's objects that have been written to variables and events. An id is never used
    // again, so one that was released reads as null.
    internal sealed class GameObjects
    {
        sealed class ByReference : IEqualityComparer<object>
        {
            bool IEqualityComparer<object>.Equals(object left, object right) => left == right;

            int IEqualityComparer<object>.GetHashCode(object target) => RuntimeHelpers.GetHashCode(target);
        }

        readonly Dictionary<object, long> ids = new Dictionary<object, long>(new ByReference());
        readonly Dictionary<long, object> objects = new Dictionary<long, object>();
        long lastId;

        public IntPtr IdOf(object target)
        {
            lock (ids)
            {
                if (!ids.TryGetValue(target, out long id))
                {
                    id = ++lastId;
                    ids.Add(target, id);
                    objects.Add(id, target);
                }
                return (IntPtr)id;
            }
        }

        public object Find(IntPtr id)
        {
            lock (ids)
            {
                return objects.TryGetValue((long)id, out object target) ? target : null;
            }
        }

        public bool Release(object target)
        {
            lock (ids)
            {
                return ids.TryGetValue(target, out long id) && ids.Remove(target) && objects.Remove(id);
            }
        }

        public void Clear()
        {
            lock (ids)
            {
                ids.Clear();
                objects.Clear();
            }
        }
    }
}
