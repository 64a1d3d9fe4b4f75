# Each kernel becomes SPIR-V in up to three flavours, by what a device may offer.
find_program(GLSLANG NAMES glslang glslangValidator REQUIRED)
set(flavours plain dots)
set(dots_options -DINTEGER_DOTS)
set(matrices_options -DINTEGER_DOTS -DMATRIX_UNITS)

execute_process(COMMAND ${GLSLANG} -dumpversion OUTPUT_VARIABLE glslang_version)
string(REGEX MATCH "[0-9]+\\.[0-9]+" glslang_version "${glslang_version}")
if(glslang_version VERSION_GREATER_EQUAL 13)
  list(APPEND flavours matrices)
else()
  file(REMOVE_RECURSE ${output}/matrices)
  message(NOTICE "glslang ${glslang_version} lacks cooperative matrices, so the built-in engine will not try them.")
endif()

file(GLOB glsl_sources vulkan/*.glsl)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS kernels/list.hpp)
file(READ kernels/list.hpp kernel_list)
string(REGEX MATCHALL "KERNEL\\([a-z_]+, [a-z_]+, [A-Za-z]+" kernel_list "${kernel_list}")
foreach(entry ${kernel_list})
  string(REGEX MATCHALL "[A-Za-z_]+" words ${entry})
  list(POP_FRONT words macro file name arguments)
  configure_file(vulkan/kernel.comp.in ${name}.comp @ONLY)
  foreach(flavour ${flavours})
    set(shader ${output}/${flavour}/${name}.spv)
    file(MAKE_DIRECTORY ${output}/${flavour})
    add_custom_command(OUTPUT ${shader}
      COMMAND ${GLSLANG} --quiet --target-env vulkan1.2 ${${flavour}_options} -I${CMAKE_CURRENT_SOURCE_DIR}
              ${name}.comp -o ${shader}
      DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/${name}.comp ${kernel_sources} ${glsl_sources}
      VERBATIM
    )
    list(APPEND compiled_kernels ${shader})
  endforeach()
endforeach()
