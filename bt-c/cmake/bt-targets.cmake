# The targets, for both the source tree and an installed package.

# Sets three variables to the names that Cargo gives the libraries. Only Windows has the second.
function(bt_file_names shared import static)
  set(${import} "" PARENT_SCOPE)
  set(${static} libbt_c.a PARENT_SCOPE)
  if(MINGW)
    set(${shared} bt_c.dll PARENT_SCOPE)
    set(${import} libbt_c.dll.a PARENT_SCOPE)
  elseif(WIN32)
    set(${shared} bt_c.dll PARENT_SCOPE)
    set(${import} bt_c.dll.lib PARENT_SCOPE)
    set(${static} bt_c.lib PARENT_SCOPE)
  elseif(APPLE)
    set(${shared} libbt_c.dylib PARENT_SCOPE)
  else()
    set(${shared} libbt_c.so PARENT_SCOPE)
  endif()
endfunction()

# `dll_dir` is used only on Windows. A last argument of GLOBAL shows the targets to every folder.
function(bt_add_targets include_dir library_dir dll_dir)
  bt_file_names(shared import static)

  add_library(bt::shared SHARED IMPORTED ${ARGN})
  if(WIN32)
    set_target_properties(bt::shared PROPERTIES
      IMPORTED_LOCATION "${dll_dir}/${shared}" IMPORTED_IMPLIB "${library_dir}/${import}")
  elseif(APPLE)
    set_target_properties(bt::shared PROPERTIES
      IMPORTED_LOCATION "${library_dir}/${shared}" IMPORTED_SONAME "@rpath/${shared}")
  else()
    set_target_properties(bt::shared PROPERTIES
      IMPORTED_LOCATION "${library_dir}/${shared}" IMPORTED_SONAME "${shared}")
  endif()

  # Rust's standard library needs these, and so do the editor's server and folder watcher.
  if(WIN32)
    set(system advapi32 bcrypt dbghelp kernel32 ntdll userenv ws2_32)
  elseif(APPLE)
    set(system iconv "-framework CoreFoundation" "-framework CoreServices")
  elseif(ANDROID)
    set(system dl log m unwind)
  else()
    set(system util rt pthread m ${CMAKE_DL_LIBS})
  endif()
  add_library(bt::static STATIC IMPORTED ${ARGN})
  set_target_properties(bt::static PROPERTIES
    IMPORTED_LOCATION "${library_dir}/${static}" INTERFACE_LINK_LIBRARIES "${system}")

  set_target_properties(bt::shared bt::static PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${include_dir}")
  if(CMAKE_CXX_COMPILER_LOADED)
    set_target_properties(bt::shared bt::static PROPERTIES INTERFACE_COMPILE_FEATURES cxx_std_17)
  endif()
endfunction()
