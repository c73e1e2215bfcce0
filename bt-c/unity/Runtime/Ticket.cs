namespace Bt
{
    /// <summary>One run of an action that called <see cref="Context.Defer"/>.</summary>
    public readonly struct Ticket
    {
        readonly ulong handle;

        internal Ticket(ulong handle)
        {
            this.handle = handle;
        }

        /// <summary>Makes the action succeed or fail in its agent's next tick. Any thread may call it at any time.</summary>
        /// <returns>False if the action was halted or finished first, which a game can ignore.</returns>
        /// <exception cref="BtException">The status is <see cref="Status.Running"/>.</exception>
        public bool Finish(Status status)
        {
            int result = Native.bt_finish(handle, (int)status);
            return result != (int)ErrorCode.Stale && BtException.Check(result);
        }
    }
}
