using System;

namespace Bt
{
    // One restore of a manager or an agent.
    internal sealed class Restoring
    {
        public Manager Manager;
        public Func<Entity, Entity> Map;
        // What Map threw, which cancels the restore.
        public Exception Failure;

        public unsafe void Run(string save, Native.bt_agent? agent)
        {
            byte[] bytes = Utf8.Encode(save, nameof(save));
            var size = (UIntPtr)(bytes.Length - 1);
            ulong manager = Manager.Handle;
            var options = new Native.bt_restore_options {
                size = (uint)sizeof(Native.bt_restore_options),
                user = Roots.Add(this),
                map_entity = Map == null ? IntPtr.Zero : HostCallbacks.MapEntity,
            };
            int result;
            fixed(byte* data = bytes)
            {
                if (agent.HasValue)
                    result = Native.bt_agent_restore(agent.Value, data, size, &options);
                else
                    result = Native.bt_manager_restore(manager, data, size, &options);
            }
            Roots.Remove(options.user);
            if (result < 0)
                throw BtException.Last(result, Failure);
            Manager.Finish(result);
        }
    }
}
