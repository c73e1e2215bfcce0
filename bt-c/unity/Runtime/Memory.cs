using System;
using System.Runtime.CompilerServices;

namespace Bt
{
    internal static unsafe class Memory
    {
        // A pointer cast for a type parameter, without boxing. It throws if T contains references.
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static ref T At<T>(void* address)
        {
            return ref new Span<T>(address, 1)[0];
        }
    }
}
