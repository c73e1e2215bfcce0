using System;
using System.Runtime.InteropServices;
using Bt.Linking;

namespace Bt
{
    // The callbacks of libraries, managers and restores.
    internal static unsafe class HostCallbacks
    {
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate void MessageCallback(IntPtr user, Native.bt_message* message);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate int PathCallback(IntPtr user, byte* path, ulong sink);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate int AliveCallback(IntPtr world, ulong entity);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate ulong CountCallback(IntPtr world);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate int MapCallback(IntPtr user, ulong* entity);

        public static readonly IntPtr Diagnostic = Callbacks.PointerTo<MessageCallback>(OnDiagnostic);
        public static readonly IntPtr ReadFile = Callbacks.PointerTo<PathCallback>(OnReadFile);
        public static readonly IntPtr ListFiles = Callbacks.PointerTo<PathCallback>(OnListFiles);
        public static readonly IntPtr Message = Callbacks.PointerTo<MessageCallback>(OnMessage);
        public static readonly IntPtr IsAlive = Callbacks.PointerTo<AliveCallback>(OnIsAlive);
        public static readonly IntPtr DespawnCount = Callbacks.PointerTo<CountCallback>(OnDespawnCount);
        public static readonly IntPtr MapEntity = Callbacks.PointerTo<MapCallback>(OnMapEntity);

        static Library LibraryOf(IntPtr user) => (Library)Roots.Get(user);

        static Manager ManagerOf(IntPtr world) => (Manager)Roots.Get(world);

        static void Fault(Manager manager, Exception error)
        {
            manager.Inbox.Add(new Message(Callbacks.Describe(error, true)));
        }

        [MonoPInvokeCallback(typeof(MessageCallback))]
        static void OnDiagnostic(IntPtr user, Native.bt_message* message)
        {
            LibraryOf(user).Inbox.Add(new Message(message, null));
        }

        [MonoPInvokeCallback(typeof(MessageCallback))]
        static void OnMessage(IntPtr world, Native.bt_message* message)
        {
            ManagerOf(world).Inbox.Add(new Message(message, ManagerOf(world)));
        }

        [MonoPInvokeCallback(typeof(PathCallback))]
        static int OnReadFile(IntPtr user, byte* path, ulong sink)
        {
            try
            {
                byte[] bytes = LibraryOf(user).Files.Read(Utf8.Decode(path));
                return bytes == null ? (int)ErrorCode.NotFound : Callbacks.Write(sink, bytes, bytes.Length);
            }
            catch (Exception error)
            {
                return Callbacks.Fail(error);
            }
        }

        [MonoPInvokeCallback(typeof(PathCallback))]
        static int OnListFiles(IntPtr user, byte* folder, ulong sink)
        {
            try
            {
                foreach (string path in LibraryOf(user).Files.List(Utf8.Decode(folder)))
                {
                    byte[] bytes = Utf8.EncodeName(path, nameof(path));
                    BtException.Check(Callbacks.Write(sink, bytes, bytes.Length - 1));
                }
                return Native.BT_OK;
            }
            catch (Exception error)
            {
                return Callbacks.Fail(error);
            }
        }

        [MonoPInvokeCallback(typeof(AliveCallback))]
        static int OnIsAlive(IntPtr world, ulong entity)
        {
            try
            {
                return ManagerOf(world).IsAlive(new Entity(entity)) ? 1 : 0;
            }
            catch (Exception error)
            {
                Fault(ManagerOf(world), error);
                return 1;
            }
        }

        [MonoPInvokeCallback(typeof(CountCallback))]
        static ulong OnDespawnCount(IntPtr world)
        {
            try
            {
                return ManagerOf(world).DespawnCount();
            }
            catch (Exception error)
            {
                Fault(ManagerOf(world), error);
                return 0;
            }
        }

        [MonoPInvokeCallback(typeof(MapCallback))]
        static int OnMapEntity(IntPtr user, ulong* entity)
        {
            try
            {
                Entity mapped = ((Restoring)Roots.Get(user)).Map(new Entity(*entity));
                *entity = mapped.Id;
                return mapped != Entity.None ? 1 : 0;
            }
            catch (Exception error)
            {
                ((Restoring)Roots.Get(user)).Failure = error;
                return Callbacks.Fail(error);
            }
        }
    }
}
