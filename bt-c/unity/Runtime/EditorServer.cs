using System;

namespace Bt
{
    /// <summary>Serves the editor and its debugger on loopback, on threads of its own, until it is disposed.</summary>
    /// <remarks>Saving in the editor reloads the agents, unless the library is already watching a folder.</remarks>
    public sealed unsafe class EditorServer : NativeObject
    {
        readonly Library library;

        /// <summary>Starts the editor, with the node types that the library has now.</summary>
        /// <param name="library">The library, which owns the server.</param>
        /// <param name="folder">The folder on the disk that has the trees.</param>
        /// <param name="port">The port, or 0 for any that is free.</param>
        /// <exception cref="BtException">The port is taken, or the <c>editor</c> feature is missing.</exception>
        public EditorServer(Library library, string folder, int port = 0)
        {
            this.library = library ?? throw new ArgumentNullException(nameof(library));
            ulong handle;
            fixed(byte* path = Utf8.EncodeName(folder, nameof(folder)))
            {
                BtException.Check(Native.bt_editor_start(library.Handle, path, unchecked((uint)port), &handle));
            }
            Open(handle, library);
            Native.bt_text url;
            BtException.Check(Native.bt_editor_url(handle, &url));
            Url = Utf8.Decode(url);
        }

        /// <summary>The address to open in a browser. Whoever has it can write the folder's trees.</summary>
        public string Url { get; }

        /// <summary>Whether an agent was stopped at a breakpoint in the last <see cref="Sync"/>.</summary>
        public bool IsAtBreakpoint { get; private set; }

        /// <summary>Lets the editor see and control the library's agents. Call it once a frame, after the ticks.</summary>
        /// <exception cref="BtException">One of the library's managers is in use.</exception>
        public void Sync()
        {
            int isAtBreakpoint;
            BtException.Check(Native.bt_editor_sync(Handle, &isAtBreakpoint));
            IsAtBreakpoint = isAtBreakpoint != 0;
            library.DeliverForManagers();
        }
    }
}
