using System;
using System.Collections.Generic;

namespace Bt
{
    /// <summary>The game's own files, for a library that must not read the disk.</summary>
    /// <remarks>Paths are relative and use '/'. The editor calls these methods on threads of its own.</remarks>
    public interface IFileSource
    {
        /// <summary>Returns a file's bytes, or null if there is no such file or the path is a folder.</summary>
        byte[] Read(string path);

        /// <summary>Returns the path of each file in a folder and below it. Other paths are ignored.</summary>
        IEnumerable<string> List(string folder);
    }

    /// <summary>What <see cref="Library.Reload"/> did.</summary>
    public enum ReloadResult
    {
        /// <summary>No tree has changed.</summary>
        Unchanged,
        /// <summary>Every tree that changed was reloaded.</summary>
        Reloaded,
        /// <summary>A tree has errors, and keeps its old version. The others were reloaded.</summary>
        HasErrors,
    }

    /// <summary>The node types, the globals and the loaded trees of one game.</summary>
    /// <example><code>
    /// using (var library = new Library())
    /// {
    ///     var manager = new Manager(library);
    ///     manager.Add(library.Load("ai/guard.bt.json"));
    ///     manager.Tick(1.0 / 60);
    /// }
    /// </code></example>
    public sealed unsafe class Library : NativeObject
    {
        static readonly List<NativeObject> all = new List<NativeObject>();

        internal readonly GameObjects Objects = new GameObjects();
        internal readonly Inbox Inbox = new Inbox();
        internal readonly IFileSource Files;

        static Library()
        {
            // The native library outlives a domain, and must not call into one that is gone.
            AppDomain.CurrentDomain.DomainUnload += (sender, arguments) => DisposeAll();
            AppDomain.CurrentDomain.ProcessExit += (sender, arguments) => StopEditors();
        }

        /// <summary>Creates a library that has the built-in nodes.</summary>
        /// <param name="files">Where files are read. The default is the disk.</param>
        /// <param name="findNodes">Whether to register the node classes of every assembly that is loaded.</param>
        /// <exception cref="BtException">A node class is invalid, or two have the same name.</exception>
        /// <exception cref="DllNotFoundException">The native library, bt_c, is not installed.</exception>
        public Library(IFileSource files = null, bool findNodes = true)
        {
            // A missing native library throws here, before there is anything to release.
            Native.bt_free(0);
            Files = files;
            var options = new Native.bt_library_options {
                size = (uint)sizeof(Native.bt_library_options),
                user = Roots.Add(this),
                release = Callbacks.Release,
                on_message = HostCallbacks.Diagnostic,
                read_file = files == null ? IntPtr.Zero : HostCallbacks.ReadFile,
                list_files = files == null ? IntPtr.Zero : HostCallbacks.ListFiles,
            };
            ulong handle;
            BtException.Check(Native.bt_library_new(&options, &handle));
            Open(handle, all);
            try
            {
                foreach (Type type in findNodes ? NodeType.FindAll() : Type.EmptyTypes)
                    Register(type);
            }
            catch
            {
                Dispose();
                throw;
            }
        }

        /// <summary>
        /// Receives the warnings of loads, the diagnostics of reloads, and the messages of managers that have no
        /// handler of their own. If it is null, they are written to <see cref="Console.Error"/>.
        /// </summary>
        /// <remarks>It runs on the calling thread, just before the method that caused the message returns.</remarks>
        public Action<Message> OnMessage { get; set; }

        /// <summary>The version of the native library that is loaded.</summary>
        /// <exception cref="DllNotFoundException">The native library, bt_c, is not installed.</exception>
        public static Version NativeVersion => new Version(Utf8.Decode(Native.bt_version()));

        /// <summary>Registers a node class, for the trees that are loaded afterwards.</summary>
        /// <exception cref="BtException">The class is invalid, or its name was registered before.</exception>
        public void Register(Type type)
        {
            new NodeType(type ?? throw new ArgumentNullException(nameof(type)), this).Register(Handle);
        }

        /// <summary>Adds a tree file from memory, for <see cref="Load"/> and SubTree nodes to find by its name.</summary>
        /// <remarks>Adding the name again replaces the file, for the next <see cref="Reload"/>.</remarks>
        public void Add(string name, string text)
        {
            byte[] bytes = Utf8.Encode(text, nameof(text));
            fixed(byte* key = Utf8.EncodeName(name, nameof(name)), data = bytes)
            {
                CheckLoad(Native.bt_library_add(Handle, key, data, (UIntPtr)(bytes.Length - 1)));
            }
        }

        /// <summary>Loads the tree that was added with this name, or else the tree file with this path.</summary>
        /// <exception cref="BtException">The tree has errors. See <see cref="BtException.Diagnostics"/>.</exception>
        public BehaviorTree Load(string name)
        {
            ulong handle;
            int result;
            fixed(byte* key = Utf8.EncodeName(name, nameof(name)))
            {
                result = Native.bt_library_load(Handle, key, &handle);
            }
            BehaviorTree tree = result < 0 ? null : new BehaviorTree(handle, this);
            CheckLoad(result);
            return tree;
        }

        /// <summary>Loads every tree in a folder and below it. Get them with <see cref="Find"/>.</summary>
        /// <exception cref="BtException">A tree has errors, so none was loaded.</exception>
        public void LoadFolder(string folder)
        {
            fixed(byte* path = Utf8.EncodeName(folder, nameof(folder)))
            {
                CheckLoad(Native.bt_library_load_folder(Handle, path));
            }
        }

        /// <summary>Returns a loaded tree by its name, or by the end of its path.</summary>
        /// <exception cref="BtException">No loaded tree matches, or several do.</exception>
        public BehaviorTree Find(string name)
        {
            ulong handle;
            fixed(byte* key = Utf8.EncodeName(name, nameof(name)))
            {
                BtException.Check(Native.bt_library_find(Handle, key, &handle));
            }
            return new BehaviorTree(handle, this);
        }

        /// <summary>Reloads the trees whose files have changed, and gives the new versions to their agents.</summary>
        /// <remarks>Errors in a file go to <see cref="OnMessage"/>, so that a typo does not stop the game.</remarks>
        public ReloadResult Reload()
        {
            int result = Native.bt_library_reload(Handle);
            bool hasChanged = result == (int)ErrorCode.Load || BtException.Check(result);
            Inbox.Deliver(OnMessage);
            if (!hasChanged)
                return ReloadResult.Unchanged;
            DeliverForManagers();
            return result == Native.BT_OK ? ReloadResult.Reloaded : ReloadResult.HasErrors;
        }

        /// <summary>Watches a folder on the disk, so that <see cref="Reload"/> is cheap enough for every frame.</summary>
        /// <exception cref="BtException">The folder cannot be watched, or the <c>editor</c> feature is missing.</exception>
        public void Watch(string folder)
        {
            fixed(byte* path = Utf8.EncodeName(folder, nameof(folder)))
            {
                BtException.Check(Native.bt_library_watch(Handle, path));
            }
        }

        /// <summary>Declares the globals from the text of a globals file, for a game without a project file.</summary>
        /// <exception cref="BtException">The text has errors, or a tree is already loaded.</exception>
        public void DeclareGlobals(string text)
        {
            byte[] bytes = Utf8.Encode(text, nameof(text));
            fixed(byte* data = bytes)
            {
                CheckLoad(Native.bt_library_declare_globals(Handle, data, (UIntPtr)(bytes.Length - 1)));
            }
        }

        /// <summary>Reads a global.</summary>
        /// <exception cref="BtException">There is no such global.</exception>
        public Value GetGlobal(string name)
        {
            Native.bt_value value;
            ulong[] buffer = Packer.BufferFor(name, default(Value));
            fixed(ulong* start = buffer)
            {
                BtException.Check(Native.bt_library_get_global(
                    Handle, new Packer(start, buffer.Length, this).Text(name).data, &value));
            }
            return Value.Read(&value, this);
        }

        /// <summary>Writes a global. Agents see the value from their next tick.</summary>
        /// <exception cref="BtException">There is no such global, or the value does not fit it.</exception>
        public void SetGlobal(string name, Value value)
        {
            ulong[] buffer = Packer.BufferFor(name, value);
            fixed(ulong* start = buffer)
            {
                var packer = new Packer(start, buffer.Length, this);
                BtException.Check(Native.bt_library_set_global(Handle, packer.Text(name).data, packer.Pack(value)));
            }
        }

        /// <summary>Lets go of an object that was written to a variable or an event, which then reads as null.</summary>
        /// <remarks>The library keeps every such object alive until this call, or until it is disposed.</remarks>
        /// <returns>Whether the library held the object.</returns>
        public bool Release(object target)
        {
            return Objects.Release(target ?? throw new ArgumentNullException(nameof(target)));
        }

        /// <summary>Returns the manifest, with which the <c>bt</c> command checks and edits trees without the game.</summary>
        public string ExportManifest() => Export(Native.BT_FORMAT_MANIFEST);

        /// <summary>Returns the JSON Schema of a tree file, for text editors.</summary>
        public string ExportJsonSchema() => Export(Native.BT_FORMAT_JSON_SCHEMA);

        // The diagnostics of a failure go with its exception, and warnings go to the handler.
        void CheckLoad(int result)
        {
            ThrowIfFailed(result);
            Inbox.Deliver(OnMessage);
        }

        internal void ThrowIfFailed(int result)
        {
            if (result >= 0)
                return;
            BtException error = BtException.Last(result);
            var diagnostics = new List<Message>();
            if (error.Code != ErrorCode.Busy)
                Inbox.Deliver(diagnostics.Add);
            error.Diagnostics = diagnostics;
            throw error;
        }

        internal void DeliverForManagers()
        {
            // By index, because a list of the managers would be garbage in every frame.
            for (int index = 0; OwnedAt(index) != null; index++)
                (OwnedAt(index) as Manager)?.Finish(Native.BT_OK);
        }

        internal override void OnFreed() => Objects.Clear();

        static NativeObject[] All()
        {
            lock (all)
            {
                return all.ToArray();
            }
        }

        static void DisposeAll()
        {
            foreach (NativeObject library in All())
            {
                try
                {
                    library.Dispose();
                }
                catch (BtException error)
                {
                    // An exception would keep the other libraries and the domain's other handlers from cleaning up.
                    Console.Error.WriteLine("bt: a library was in use when its domain was unloaded: " + error.Message);
                }
            }
        }

        // Their threads must not call into a runtime that is shutting down.
        static void StopEditors()
        {
            foreach (NativeObject library in All())
            {
                foreach (EditorServer editor in library.Owned<EditorServer>())
                    editor.Dispose();
            }
        }

        string Export(int format)
        {
            Native.bt_text json;
            BtException.Check(Native.bt_library_export(Handle, format, &json));
            return Utf8.Decode(json);
        }
    }
}
