-- Nodes written in Lua, through LuaJIT's FFI:  luajit patrol.lua path/to/bt.h path/to/libbt_c.so
local ffi = require("ffi")

-- The FFI reads the header once its constants are enums and its other directives are gone.
local header = assert(io.open(arg[1])):read("*a")
header = header:gsub("#ifdef __cplusplus.-#endif", ""):gsub("#define (BT_[%w_]+) (%-?%d+)", "enum { %1 = %2 };")
ffi.cdef((header:gsub("\n#[^\n]*", "")))
local bt = ffi.load(arg[2])

local function check(result)
    assert(result >= 0, ffi.string(bt.bt_last_error()))
end

-- Calls a function whose last parameter is its result.
local function create(type, call, ...)
    local arguments, result = { ... }, ffi.new(type .. "[1]")
    local count = select("#", ...) + 1
    arguments[count] = result
    check(call(unpack(arguments, 1, count)))
    return ffi.new(type, result[0])
end

local library = create("bt_library", bt.bt_library_new, nil)

-- A Lua error must not pass through the library, so it becomes a fault.
local function node(meta, state, tick)
    local function protected(context, call)
        local is_ok, result = pcall(tick, call, state and ffi.cast(state .. "*", call.state), context)
        if not is_ok then bt.bt_fault(context, tostring(result)) end
        return is_ok and result or bt.BT_FAILURE
    end
    local size, state_size = ffi.sizeof("bt_node_type"), state and ffi.sizeof(state) or 0
    local node_type = ffi.new("bt_node_type", { size = size, meta = meta, state_size = state_size, tick = protected })
    check(bt.bt_library_register(library, node_type))
end

local guard = { place = 0, sees_thief = false }

node([[{ "name": "SeesThief", "kind": "condition" }]], nil, function()
    return guard.sees_thief and bt.BT_SUCCESS or bt.BT_FAILURE
end)

node([[{ "name": "Walk", "kind": "action", "fields": [{ "name": "by", "type": "number" }] }]], "double",
    function(call, walked)
        local by = call.fields[0].as.number
        local step = by > 0 and call.dt or -call.dt
        guard.place, walked[0] = guard.place + step, walked[0] + call.dt
        print(("walks to %g"):format(guard.place))
        return walked[0] < math.abs(by) and bt.BT_RUNNING or bt.BT_SUCCESS
    end)

node([[{ "name": "Shout", "kind": "action", "fields": [{ "name": "words", "type": "string" }] }]], nil, function(call)
    print(("shouts: %s"):format(ffi.string(call.fields[0].as.text.data)))
    return bt.BT_SUCCESS
end)

local json = [[{ "root": { "type": "Selector", "children": [
    { "type": "Sequence", "children": [
        { "type": "SeesThief", "abortType": "both" }, { "type": "Shout", "config": { "words": "Stop, thief!" } }
    ] },
    { "type": "Sequence", "children": [
        { "type": "Walk", "config": { "by": 2 } }, { "type": "Walk", "config": { "by": -2 } }
    ] }
] } }]]
check(bt.bt_library_add(library, "patrol", json, #json))
local tree = create("bt_tree", bt.bt_library_load, library, "patrol")
local manager = create("bt_manager", bt.bt_manager_new, library, nil)
create("bt_agent", bt.bt_agent_new, manager, tree, nil)

local function frame(dt)
    check(bt.bt_manager_tick(manager, dt))
end
jit.off(frame) -- LuaJIT cannot compile a call that calls back.

for second = 1, 6 do
    guard.sees_thief = second == 6
    frame(1)
end
for _, handle in ipairs({ manager, tree, library }) do check(bt.bt_free(handle)) end
