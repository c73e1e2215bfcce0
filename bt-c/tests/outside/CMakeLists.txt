# A game's project in LANGUAGE, which is C or CXX. It has one program for each of bt's targets.
cmake_minimum_required(VERSION 3.21)
project(game LANGUAGES ${LANGUAGE})

if(BT_SOURCE)
  add_subdirectory("${BT_SOURCE}" bt)
else()
  find_package(bt 0.1 REQUIRED)
  # Another part of a project may look for it again.
  find_package(bt REQUIRED)
endif()

# The targets must raise this.
set(CMAKE_CXX_STANDARD 11)

foreach(kind shared static)
  add_executable(${kind} "${SOURCE}")
  target_link_libraries(${kind} PRIVATE bt::${kind})
endforeach()
if(UNIX)
  # The game's own arithmetic needs it. The static target must bring its own.
  target_link_libraries(shared PRIVATE m)
endif()
