cmake_minimum_required(VERSION 3.20)
project(MyFold CXX)

find_program(LLVM_CONFIG NAMES llvm-config-22 llvm-config REQUIRED)
execute_process(COMMAND ${LLVM_CONFIG} --cxxflags OUTPUT_VARIABLE llvm_flags COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${LLVM_CONFIG} --bindir OUTPUT_VARIABLE llvm_bin OUTPUT_STRIP_TRAILING_WHITESPACE)
separate_arguments(llvm_flags UNIX_COMMAND "${llvm_flags}")

add_library(MyFold MODULE MyFold.cpp)
set_target_properties(MyFold PROPERTIES PREFIX "")
target_compile_options(MyFold PRIVATE ${llvm_flags})
target_precompile_headers(MyFold PRIVATE <llvm/IR/PatternMatch.h> <llvm/Passes/PassBuilder.h>)

enable_testing()
find_program(TV tv REQUIRED)
set(pass --opt ${llvm_bin}/opt --plugin $<TARGET_FILE:MyFold> --passes my-fold)

# The same functions in every run, and time enough for a busy machine.
add_test(NAME fuzz COMMAND ${TV} fuzz ${pass} --profile patterns --seeds ${CMAKE_SOURCE_DIR}/tests
                           --seed 1 --cases 500 --timeout 60 --assume llvm)
file(GLOB inputs CONFIGURE_DEPENDS tests/*.ll)
foreach(input ${inputs})
  cmake_path(GET input STEM name)
  add_test(NAME ${name} COMMAND ${TV} opt ${pass} --no-cache ${input})
endforeach()
