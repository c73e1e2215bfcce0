using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using Bt.Linking;

namespace Bt
{
    // What all callbacks share. Each is static, for ahead-of-time compilers, and lets no exception out.
    internal static unsafe class Callbacks
    {
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate void ReleaseCallback(IntPtr root);

        // A function pointer is valid only while its delegate is alive.
        static readonly List<Delegate> delegates = new List<Delegate>();

        public static readonly IntPtr Release = PointerTo<ReleaseCallback>(OnRelease);

        public static IntPtr PointerTo<T>(T callback)
        {
            lock (delegates)
            {
                delegates.Add((Delegate)(object)callback);
            }
            return Marshal.GetFunctionPointerForDelegate(callback);
        }

        // An exception's own text can throw too.
        public static string Describe(Exception error, bool withStack)
        {
            try
            {
                return withStack ? error.ToString() : error.GetBaseException().Message;
            }
            catch (Exception)
            {
                return error.GetType().FullName;
            }
        }

        public static int Fail(Exception error)
        {
            fixed(byte* message = Utf8.EncodeMessage(Describe(error, false)))
            {
                return Native.bt_error(message);
            }
        }

        public static int Write(ulong sink, byte[] bytes, int count)
        {
            fixed(byte* data = bytes)
            {
                return Native.bt_write(sink, data, (UIntPtr)count);
            }
        }

        [MonoPInvokeCallback(typeof(ReleaseCallback))]
        static void OnRelease(IntPtr root) => Roots.Remove(root);
    }
}
