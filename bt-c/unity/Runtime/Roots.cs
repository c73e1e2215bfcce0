using System;
using System.Collections.Generic;
using System.Threading;

namespace Bt
{
    // Keeps the objects that the library's `void *` values stand for. On Mono, reading an array is
    // quicker than reading a GCHandle.
    internal static class Roots
    {
        static readonly Stack<int> free = new Stack<int>();
        static object[] objects = new object[64];
        static int used = 1;

        public static int Count
        {
            get {
                lock (free)
                {
                    return used - 1 - free.Count;
                }
            }
        }

        public static IntPtr Add(object target)
        {
            lock (free)
            {
                int index = free.Count > 0 ? free.Pop() : used++;
                if (index == objects.Length)
                {
                    var larger = new object[index * 2];
                    objects.CopyTo(larger, 0);
                    Volatile.Write(ref objects, larger);
                }
                objects[index] = target;
                return (IntPtr)index;
            }
        }

        public static object Get(IntPtr root) => objects[(int)root];

        public static void Remove(IntPtr root)
        {
            lock (free)
            {
                objects[(int)root] = null;
                free.Push((int)root);
            }
        }
    }
}
