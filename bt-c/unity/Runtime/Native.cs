// The declarations of bt.h, under its own names. A test compares the two.

using System;
using System.Runtime.InteropServices;

#pragma warning disable 649 // The library writes these fields.

namespace Bt
{
    internal static unsafe class Native
    {
#if BT_STATIC || (UNITY_IOS && !UNITY_EDITOR)
        const string Dll = "__Internal";
#else
        const string Dll = "bt_c";
#endif
        const CallingConvention C = CallingConvention.Cdecl;

        public const int BT_OK = 0;
        public const int BT_NO_STATUS = -1;
        public const int BT_FORMAT_MANIFEST = 0;
        public const int BT_FORMAT_JSON_SCHEMA = 1;
        public const int BT_PAUSE = 0;
        public const int BT_RESUME = 1;
        public const int BT_STOP = 2;
        public const int BT_RESTART = 3;

        public struct bt_agent
        {
            public ulong manager;
            public ulong id;
        }

        public struct bt_message
        {
            public uint size;
            public int kind;
            public int level;
            public uint line;
            public uint column;
            public bt_agent agent;
            public ulong entity;
            public byte* text;
            public byte* summary;
            public byte* code;
            public byte* help;
            public byte* file;
            public byte* node;
        }

        public struct bt_library_options
        {
            public uint size;
            public IntPtr user;
            public IntPtr release;
            public IntPtr on_message;
            public IntPtr read_file;
            public IntPtr list_files;
        }

        public struct bt_text
        {
            public byte* data;
            public UIntPtr length;
        }

        public struct bt_list
        {
            public bt_value* items;
            public UIntPtr count;
        }

        [StructLayout(LayoutKind.Explicit)]
        public struct bt_content
        {
            [FieldOffset(0)]
            public Vec3 vector;
            [FieldOffset(0)]
            public int boolean;
            [FieldOffset(0)]
            public double number;
            [FieldOffset(0)]
            public bt_text text;
            [FieldOffset(0)]
            public ulong entity;
            [FieldOffset(0)]
            public bt_list list;
            [FieldOffset(0)]
            public IntPtr pointer;
        }

        public struct bt_value
        {
            public int type;
            public int option;
            public bt_content @as;
        }

        public struct bt_call
        {
            public uint size;
            public int is_start;
            public int ending;
            public uint child_count;
            public ulong entity;
            public double dt;
            public double time;
            public bt_value* fields;
            public double** numbers;
            public IntPtr state;
            public IntPtr world;
            public IntPtr user;
            public IntPtr node;
        }

        public struct bt_node_type
        {
            public uint size;
            public uint state_size;
            public uint state_version;
            public byte* meta;
            public IntPtr user;
            public IntPtr release;
            public IntPtr tick;
            public IntPtr end;
            public IntPtr allows;
            public IntPtr prepare;
            public IntPtr release_node;
            public IntPtr create_state;
            public IntPtr drop_state;
            public IntPtr save_state;
            public IntPtr load_state;
            public IntPtr copy_state;
        }

        public struct bt_agent_options
        {
            public uint size;
            public int run_once;
            public ulong entity;
            public ulong seed;
        }

        public struct bt_agent_info
        {
            public uint size;
            public int status;
            public int is_paused;
            public int is_stopped;
            public int is_asleep;
            public uint period;
            public ulong entity;
            public double time;
        }

        public struct bt_manager_options
        {
            public uint size;
            public IntPtr world;
            public IntPtr on_message;
            public IntPtr is_alive;
            public IntPtr despawn_count;
        }

        public struct bt_event
        {
            public uint size;
            public bt_agent agent;
            public ulong entity;
            public bt_value payload;
            public bt_text name;
        }

        public struct bt_restore_options
        {
            public uint size;
            public IntPtr user;
            public IntPtr map_entity;
        }

        [DllImport(Dll, CallingConvention = C)]
        public static extern byte* bt_version();
        [DllImport(Dll, CallingConvention = C)]
        public static extern byte* bt_last_error();
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_error(byte* message);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_free(ulong handle);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_write(ulong sink, byte* data, UIntPtr size);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_library_new(bt_library_options* options, ulong* library);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_library_add(ulong library, byte* name, byte* data, UIntPtr size);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_library_load(ulong library, byte* name, ulong* tree);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_library_load_folder(ulong library, byte* folder);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_library_find(ulong library, byte* name, ulong* tree);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_library_declare_globals(ulong library, byte* data, UIntPtr size);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_library_get_global(ulong library, byte* name, bt_value* value);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_library_set_global(ulong library, byte* name, bt_value* value);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_library_export(ulong library, int format, bt_text* json);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_library_reload(ulong library);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_library_register(ulong library, bt_node_type* node_type);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_get(ulong context, uint field, bt_value* value);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_set(ulong context, uint field, bt_value* value);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_tick_child(ulong context, uint child, int* status);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_halt_child(ulong context, uint child);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_sleep(ulong context, double until);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_random(ulong context, double* number);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_emit(ulong context, byte* name, bt_value* payload);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_received(ulong context, byte* name, bt_value* payload);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_log(ulong context, int level, byte* message);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_fault(ulong context, byte* message);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_defer(ulong context, ulong* ticket);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_finish(ulong ticket, int status);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_tree_variable(ulong tree, byte* name, ulong* variable);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_agent_new(ulong manager, ulong tree, bt_agent_options* options, bt_agent* agent);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_agent_remove(bt_agent agent);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_agent_tick(bt_agent agent, double dt, int* status);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_agent_control(bt_agent agent, int command);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_agent_set_period(bt_agent agent, uint frames);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_agent_get_info(bt_agent agent, bt_agent_info* info);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_agent_get(bt_agent agent, ulong variable, bt_value* value);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_agent_set(bt_agent agent, ulong variable, bt_value* value);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_agent_send(bt_agent agent, byte* name, bt_value* payload);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_manager_new(ulong library, bt_manager_options* options, ulong* manager);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_manager_tick(ulong manager, double dt);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_manager_set_frame_cap(ulong manager, UIntPtr agents);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_manager_drain(ulong manager, bt_event* @event);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_manager_agents(ulong manager, bt_agent* agents, UIntPtr capacity, UIntPtr* count);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_manager_save(ulong manager, bt_text* save);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_manager_restore(ulong manager, byte* data, UIntPtr size,
                                                    bt_restore_options* options);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_agent_save(bt_agent agent, bt_text* save);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_agent_restore(bt_agent agent, byte* data, UIntPtr size,
                                                  bt_restore_options* options);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_manager_checkpoint(ulong manager, ulong* checkpoint);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_manager_roll_back(ulong manager, ulong checkpoint);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_manager_hash(ulong manager, ulong* hash);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_library_watch(ulong library, byte* folder);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_editor_start(ulong library, byte* folder, uint port, ulong* editor);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_editor_url(ulong editor, bt_text* url);
        [DllImport(Dll, CallingConvention = C)]
        public static extern int bt_editor_sync(ulong editor, int* is_at_breakpoint);
    }
}
