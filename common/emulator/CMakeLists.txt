# The CUDA emulator: the library emulator::runtime and the function emulator_target_sources().
cmake_minimum_required(VERSION 3.25)
project(CudaEmulator LANGUAGES CXX)

option(EMULATOR_BUILD_TESTS "Build the emulator's tests and its benchmark" OFF)

# Kernels need clang, whichever compiler builds the rest: g++ does not instrument every access.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  set(EMULATOR_CLANG "${CMAKE_CXX_COMPILER}" CACHE FILEPATH "The clang++ that compiles .cu files")
endif()
find_program(EMULATOR_CLANG
  NAMES clang++ clang++-23 clang++-22 clang++-21 clang++-20 clang++-19 clang++-18 clang++-17 clang++-16 clang++-15 clang++-14
  DOC "The clang++ that compiles .cu files")
find_library(EMULATOR_DW_LIBRARY dw)
cmake_path(GET EMULATOR_DW_LIBRARY PARENT_PATH dw_directory)
find_path(EMULATOR_DW_INCLUDE_DIR elfutils/libdwfl.h HINTS "${dw_directory}/../include")
find_package(Boost CONFIG QUIET COMPONENTS context)
find_package(nlohmann_json CONFIG QUIET)
foreach(need IN ITEMS EMULATOR_CLANG EMULATOR_DW_INCLUDE_DIR EMULATOR_DW_LIBRARY Boost_FOUND nlohmann_json_FOUND)
  if(NOT ${need})
    message(FATAL_ERROR "The emulator needs clang 14 or later, libdw, Boost.Context and nlohmann-json, and ${need} "
      "is not set. On Debian or Ubuntu: apt-get install clang libdw-dev libboost-context-dev nlohmann-json3-dev")
  endif()
endforeach()

add_library(emulator_compiler STATIC compiler/tokens.cpp compiler/rewrite_source.cpp compiler/rewrite_ir.cpp)
target_include_directories(emulator_compiler PUBLIC compiler)
add_executable(emulator_rewrite compiler/main.cpp)
target_link_libraries(emulator_rewrite PRIVATE emulator_compiler)

add_library(emulator_runtime STATIC
  src/accesses.cpp src/address_space.cpp src/api_device.cpp src/api_memory.cpp src/api_streams.cpp
  src/arithmetic.cpp src/async_copies.cpp src/atomics.cpp src/barriers.cpp src/control.cpp src/counting.cpp src/faults.cpp
  src/fiber.cpp src/float16.cpp src/hooks.cpp src/launch.cpp src/memory_model.cpp src/races.cpp src/reports.cpp
  src/scheduler.cpp src/source_lines.cpp src/spinning.cpp)
add_library(emulator::runtime ALIAS emulator_runtime)
target_include_directories(emulator_runtime PUBLIC include PRIVATE "${EMULATOR_DW_INCLUDE_DIR}")
target_link_libraries(emulator_runtime PRIVATE Boost::context nlohmann_json::nlohmann_json "${EMULATOR_DW_LIBRARY}")
set_target_properties(emulator_runtime PROPERTIES POSITION_INDEPENDENT_CODE ON)
# Every access of every thread goes through the runtime, so it is optimised in a debug build too.
target_compile_options(emulator_runtime PRIVATE -O2 -fno-semantic-interposition -fno-stack-protector)
set_source_files_properties(src/reports.cpp PROPERTIES COMPILE_OPTIONS -O0) # Rarely run, and slow to optimise.
target_compile_options(emulator_compiler PRIVATE -O1)

# Building emulator_tools makes the script emulator_build ready. It turns .cu files into a program without CMake.
add_library(emulator_standalone OBJECT src/standalone.cpp)
target_link_libraries(emulator_standalone PUBLIC emulator_runtime)
set_target_properties(emulator_standalone PROPERTIES POSITION_INDEPENDENT_CODE ON)
# Ninja does not build the archives that an object library depends on, so this target names them all.
add_custom_target(emulator_tools)
add_dependencies(emulator_tools emulator_standalone emulator_rewrite emulator_runtime)
set(EMULATOR_BUILD_SCRIPT "${CMAKE_CURRENT_BINARY_DIR}/emulator_build" CACHE INTERNAL "")
configure_file(compiler/build_program.sh.in build_program.sh.in @ONLY)
file(GENERATE OUTPUT "${EMULATOR_BUILD_SCRIPT}" INPUT "${CMAKE_CURRENT_BINARY_DIR}/build_program.sh.in"
  FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

foreach(target IN ITEMS emulator_compiler emulator_rewrite emulator_runtime emulator_standalone)
  target_compile_features(${target} PUBLIC cxx_std_17)
  target_compile_options(${target} PRIVATE -Wall -Wextra)
endforeach()

# emulator_target_sources(TARGET FILE.cu...)
#
# Compiles the files for the emulator, with the include directories and definitions of TARGET and of what it links.
# Adds the objects to TARGET, and links it to emulator::runtime. Call it in the directory that creates TARGET.
function(emulator_target_sources target)
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/compiler/compile.sh")
  set(includes "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
  set(definitions "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source FILENAME name)
    string(SHA1 path_hash "${source}")
    string(SUBSTRING "${path_hash}" 0 8 path_hash)
    set(object "${CMAKE_CURRENT_BINARY_DIR}/${target}.emulated/${name}.${path_hash}.o")
    add_custom_command(
      OUTPUT "${object}"
      COMMAND "${CMAKE_COMMAND}" -E make_directory "${CMAKE_CURRENT_BINARY_DIR}/${target}.emulated"
      COMMAND bash "${script}" "${EMULATOR_CLANG}" "$<TARGET_FILE:emulator_rewrite>" "${source}" "${object}"
              -MD -MF "${object}.d" -MQ "${object}"
              "$<$<BOOL:${includes}>:-I$<JOIN:${includes},;-I>>"
              "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},;-D>>"
      DEPENDS "${source}" "${script}" emulator_rewrite
      DEPFILE "${object}.d"
      COMMENT "Compiling ${name} for the emulator"
      COMMAND_EXPAND_LISTS VERBATIM)
    target_sources(${target} PRIVATE "${object}")
  endforeach()
  set_property(TARGET ${target} PROPERTY LINKER_LANGUAGE CXX)
  # Properties, because target_link_libraries() would tie the caller to its signature with keywords.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES emulator::runtime)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES "$<BUILD_INTERFACE:emulator::runtime>")
endfunction()

if(EMULATOR_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(tests/hardware)
endif()
