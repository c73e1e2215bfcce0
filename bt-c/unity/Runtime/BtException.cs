using System;
using System.Collections.Generic;

namespace Bt
{
    /// <summary>Why a call failed. Later releases may add codes.</summary>
    public enum ErrorCode
    {
        /// <summary>A handle was never initialized, as in <c>default(Ticket)</c>.</summary>
        Null = -1,
        /// <summary>The agent was removed, or the variable's tree was disposed.</summary>
        Stale = -2,
        /// <summary>The object belongs to another library or manager.</summary>
        Foreign = -3,
        /// <summary>The object is in use, by a call further up the stack or on another thread.</summary>
        Busy = -4,
        /// <summary>An argument was out of range, a node class is invalid, or the call is not allowed here.</summary>
        Argument = -6,
        /// <summary>There is no such file, tree or variable.</summary>
        NotFound = -7,
        /// <summary>A tree, a project or a node's description has errors.</summary>
        Load = -8,
        /// <summary>The value does not fit the variable.</summary>
        Value = -9,
        /// <summary>The save is damaged, of another kind, too new, or needs a tree that is not loaded.</summary>
        Save = -10,
        /// <summary>The game's own code threw an exception.</summary>
        Callback = -11,
        /// <summary>The system rejected a request, such as one for a port.</summary>
        System = -12,
        /// <summary>The native library was built without the <c>editor</c> feature.</summary>
        Unsupported = -13,
        /// <summary>The native library caught a bug of its own. Please report the message.</summary>
        Panic = -14,
    }

    /// <summary>An error that the library reported. Any method that calls the library can throw it.</summary>
    public sealed class BtException : Exception
    {
        internal BtException(ErrorCode code, string message, Exception cause = null) : base(message, cause)
        {
            Code = code;
        }

        /// <summary>Why the call failed.</summary>
        public ErrorCode Code { get; }

        /// <summary>The errors and warnings of a load that failed. Otherwise it is empty.</summary>
        public IReadOnlyList<Message> Diagnostics { get; internal set; } = Array.Empty<Message>();

        internal static unsafe BtException Last(int result, Exception cause = null)
        {
            return new BtException((ErrorCode)result, Utf8.Decode(Native.bt_last_error()), cause);
        }

        // Returns false for BT_NO_VALUE.
        internal static bool Check(int result)
        {
            if (result < 0)
                throw Last(result);
            return result == Native.BT_OK;
        }
    }
}
