# Compiles the kernels for each driver that has a compiler here.
set(output ${PROJECT_BINARY_DIR}/${GFXCHECK_KERNEL_DIR})
file(MAKE_DIRECTORY ${output})
file(GLOB kernel_sources CONFIGURE_DEPENDS kernels/*.hpp)
include(vulkan/Shaders.cmake)
include(hip/CodeObjects.cmake)
add_custom_target(gfxcheck_kernels ALL DEPENDS ${compiled_kernels})
install(DIRECTORY ${output}/ DESTINATION ${GFXCHECK_KERNEL_DIR})
