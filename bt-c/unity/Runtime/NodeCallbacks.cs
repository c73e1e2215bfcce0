using System;
using System.IO;
using System.Runtime.InteropServices;
using Bt.Linking;

namespace Bt
{
    // The callbacks of bt_node_type.
    internal static unsafe class NodeCallbacks
    {
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate int TickCallback(ulong context, Native.bt_call* call);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate void EndCallback(ulong context, Native.bt_call* call);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate int PrepareCallback(IntPtr user, Native.bt_value* fields, UIntPtr count, IntPtr* node);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate int CreateCallback(IntPtr user, IntPtr* state);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate void DropCallback(IntPtr user, IntPtr state);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate int SaveCallback(IntPtr user, IntPtr state, ulong sink);
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        delegate int LoadCallback(IntPtr user, byte* data, UIntPtr size, uint version, IntPtr* state);

        static readonly IntPtr tick = Callbacks.PointerTo<TickCallback>(Tick);
        static readonly IntPtr end = Callbacks.PointerTo<EndCallback>(End);
        static readonly IntPtr allows = Callbacks.PointerTo<TickCallback>(Allows);
        static readonly IntPtr prepare = Callbacks.PointerTo<PrepareCallback>(Prepare);
        static readonly IntPtr createState = Callbacks.PointerTo<CreateCallback>(CreateState);
        static readonly IntPtr dropState = Callbacks.PointerTo<DropCallback>(DropState);
        static readonly IntPtr saveState = Callbacks.PointerTo<SaveCallback>(SaveState);
        static readonly IntPtr loadState = Callbacks.PointerTo<LoadCallback>(LoadState);

        public static void Fill(ref Native.bt_node_type type, StateType state, bool hasEnd, bool hasAllows)
        {
            type.release = type.release_node = Callbacks.Release;
            type.prepare = prepare;
            type.tick = tick;
            type.end = hasEnd ? end : IntPtr.Zero;
            type.allows = hasAllows ? allows : IntPtr.Zero;
            if (state == null || state.PlainSize > 0)
                return;
            type.create_state = createState;
            type.drop_state = dropState;
            type.save_state = state.IsSaved ? saveState : IntPtr.Zero;
            type.load_state = state.IsSaved ? loadState : IntPtr.Zero;
        }

        static NodeBase NodeOf(Native.bt_call* call) => (NodeBase)Roots.Get(call->node);

        static NodeType TypeOf(IntPtr user) => (NodeType)Roots.Get(user);

        static int Fault(ulong context, Exception error)
        {
            fixed(byte* message = Utf8.EncodeMessage(Callbacks.Describe(error, true)))
            {
                Native.bt_fault(context, message);
            }
            return (int)Status.Failure;
        }

        [MonoPInvokeCallback(typeof(TickCallback))]
        static int Tick(ulong context, Native.bt_call* call)
        {
            try
            {
                return (int)NodeOf(call).CallTick(new Context(context, call));
            }
            catch (Exception error)
            {
                return Fault(context, error);
            }
        }

        [MonoPInvokeCallback(typeof(EndCallback))]
        static void End(ulong context, Native.bt_call* call)
        {
            try
            {
                NodeOf(call).CallEnd(new Context(context, call), (Ending)call->ending);
            }
            catch (Exception error)
            {
                Fault(context, error);
            }
        }

        [MonoPInvokeCallback(typeof(TickCallback))]
        static int Allows(ulong context, Native.bt_call* call)
        {
            try
            {
                return (int)(NodeOf(call).CallAllows(new Context(context, call)) ? Status.Success : Status.Failure);
            }
            catch (Exception error)
            {
                return Fault(context, error);
            }
        }

        [MonoPInvokeCallback(typeof(PrepareCallback))]
        static int Prepare(IntPtr user, Native.bt_value* fields, UIntPtr count, IntPtr* node)
        {
            try
            {
                *node = TypeOf(user).Load(fields);
                return Native.BT_OK;
            }
            catch (Exception error)
            {
                return Callbacks.Fail(error);
            }
        }

        [MonoPInvokeCallback(typeof(CreateCallback))]
        static int CreateState(IntPtr user, IntPtr* state)
        {
            try
            {
                *state = Roots.Add(TypeOf(user).State.Create());
                return Native.BT_OK;
            }
            catch (Exception error)
            {
                return Callbacks.Fail(error);
            }
        }

        [MonoPInvokeCallback(typeof(DropCallback))]
        static void DropState(IntPtr user, IntPtr state) => Roots.Remove(state);

        [MonoPInvokeCallback(typeof(SaveCallback))]
        static int SaveState(IntPtr user, IntPtr state, ulong sink)
        {
            try
            {
                var stream = new MemoryStream();
                using (var writer = new BinaryWriter(stream))
                {
                    TypeOf(user).State.Save(Roots.Get(state), writer);
                }
                byte[] bytes = stream.ToArray();
                return Callbacks.Write(sink, bytes, bytes.Length);
            }
            catch (Exception error)
            {
                return Callbacks.Fail(error);
            }
        }

        [MonoPInvokeCallback(typeof(LoadCallback))]
        static int LoadState(IntPtr user, byte* data, UIntPtr size, uint version, IntPtr* state)
        {
            try
            {
                byte[] bytes = new ReadOnlySpan<byte>(data, checked((int)size)).ToArray();
                using (var reader = new BinaryReader(new MemoryStream(bytes)))
                {
                    *state = Roots.Add(TypeOf(user).State.Load(reader, (int)version));
                }
                return Native.BT_OK;
            }
            catch (Exception error)
            {
                return Callbacks.Fail(error);
            }
        }
    }
}
