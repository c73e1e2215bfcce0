# Builds the C library with Cargo, and defines the targets bt::shared and bt::static.
# docs/cpp.md describes the options.
cmake_minimum_required(VERSION 3.21)

# In the repository, the version is the workspace's. A packaged crate has its own.
foreach(manifest Cargo.toml ../Cargo.toml)
  file(STRINGS "${CMAKE_CURRENT_SOURCE_DIR}/${manifest}" line REGEX "^version = " LIMIT_COUNT 1)
  if(line MATCHES "[0-9]+\\.[0-9]+\\.[0-9]+")
    break()
  endif()
endforeach()
project(bt VERSION "${CMAKE_MATCH_0}" LANGUAGES C)

option(BT_EDITOR "Build the editor and the folder watcher into the library" OFF)
option(BT_INSTALL "Install the library, its headers and its package" "${PROJECT_IS_TOP_LEVEL}")
set(BT_PROFILE release CACHE STRING "Cargo's profile, such as release or dev")
set(BT_RUST_TARGET "" CACHE STRING "The Rust target, if it is not the host's")
set(BT_CARGO_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where Cargo builds")
set(BT_PREBUILT_DIR "" CACHE PATH "A folder with both libraries, to use in place of Cargo")

include(cmake/bt-targets.cmake)
bt_file_names(shared import static)

if(BT_PREBUILT_DIR)
  get_filename_component(built "${BT_PREBUILT_DIR}" ABSOLUTE)
  foreach(name IN ITEMS ${shared} ${import} ${static})
    if(NOT EXISTS "${built}/${name}")
      message(FATAL_ERROR "BT_PREBUILT_DIR is ${built}, which has no ${name}")
    endif()
  endforeach()
else()
  find_program(BT_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin"
               NO_CMAKE_FIND_ROOT_PATH)
  if(NOT BT_CARGO)
    message(FATAL_ERROR "Cargo was not found. Install Rust, or set BT_CARGO or BT_PREBUILT_DIR.")
  endif()
  if(CMAKE_CROSSCOMPILING AND NOT BT_RUST_TARGET)
    message(FATAL_ERROR "Set BT_RUST_TARGET to the Rust target of this cross build.")
  endif()

  get_filename_component(built "${BT_CARGO_TARGET_DIR}" ABSOLUTE)
  set(arguments --locked --lib --profile "${BT_PROFILE}" --target-dir "${built}")
  if(BT_EDITOR)
    list(APPEND arguments --features editor)
  endif()
  if(BT_RUST_TARGET)
    list(APPEND arguments --target "${BT_RUST_TARGET}")
    string(APPEND built "/${BT_RUST_TARGET}")
  endif()
  if(BT_PROFILE MATCHES "^(dev|test)$")
    string(APPEND built /debug)
  elseif(BT_PROFILE STREQUAL "bench")
    string(APPEND built /release)
  else()
    string(APPEND built "/${BT_PROFILE}")
  endif()

  set(products ${shared} ${import} ${static})
  list(TRANSFORM products PREPEND "${built}/")
  # Cargo knows what is out of date, so it runs in every build.
  add_custom_target(bt_cargo ALL
    COMMAND "${BT_CARGO}" build ${arguments}
    BYPRODUCTS ${products}
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    USES_TERMINAL VERBATIM)
endif()

bt_add_targets("${PROJECT_SOURCE_DIR}/include" "${built}" "${built}" GLOBAL)
if(TARGET bt_cargo)
  add_dependencies(bt::shared bt_cargo)
  add_dependencies(bt::static bt_cargo)
endif()

if(BT_INSTALL)
  include(GNUInstallDirs)
  include(CMakePackageConfigHelpers)
  set(package "${CMAKE_INSTALL_LIBDIR}/cmake/bt")

  install(FILES include/bt.h include/bt.hpp TYPE INCLUDE)
  install(FILES LICENSE-APACHE LICENSE-MIT DESTINATION "${CMAKE_INSTALL_DATADIR}/licenses/bt")
  install(FILES "${built}/${static}" TYPE LIB)
  if(WIN32)
    install(PROGRAMS "${built}/${shared}" TYPE BIN)
    install(FILES "${built}/${import}" TYPE LIB)
  else()
    install(PROGRAMS "${built}/${shared}" TYPE LIB)
  endif()

  configure_package_config_file(cmake/bt-config.cmake.in bt-config.cmake
    INSTALL_DESTINATION "${package}"
    PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_BINDIR)
  write_basic_package_version_file(bt-config-version.cmake COMPATIBILITY AnyNewerVersion)
  install(FILES cmake/bt-targets.cmake "${PROJECT_BINARY_DIR}/bt-config.cmake"
                "${PROJECT_BINARY_DIR}/bt-config-version.cmake"
          DESTINATION "${package}")
endif()
