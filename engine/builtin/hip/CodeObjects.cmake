# The kernels need no headers and no device libraries, so any clang that knows AMD's GPUs builds them.
set(GPU_TARGETS "" CACHE STRING "gfx targets for the built-in engine. Empty for all that the compiler knows")
set(CUDA_TARGETS "compute_75;sm_90" CACHE STRING "The same for nvcc")
find_program(HIP_COMPILER NAMES amdclang++ clang++-22 clang++-21 clang++-20 clang++-19 clang++-18 clang++-17
  HINTS $ENV{ROCM_PATH}/llvm/bin /opt/rocm/llvm/bin
)
find_program(NVCC nvcc)
file(GLOB hip_sources hip/*.hip hip/*instructions.hpp hip/*lanes.hpp hip/language.hpp)
set(source ${CMAKE_CURRENT_SOURCE_DIR}/hip/kernels.hip)

if(HIP_COMPILER)
  file(REAL_PATH ${HIP_COMPILER} compiler_file)
  get_filename_component(compiler_folder ${compiler_file} DIRECTORY)
  find_program(HIP_BUNDLER clang-offload-bundler PATHS ${compiler_folder} NO_DEFAULT_PATH)
  find_program(HIP_LINKER lld PATHS ${compiler_folder} NO_DEFAULT_PATH)
endif()

if(HIP_COMPILER AND HIP_BUNDLER AND HIP_LINKER)
  set(targets ${GPU_TARGETS})
  if(NOT targets)
    execute_process(COMMAND ${HIP_COMPILER} --target=amdgcn-amd-amdhsa -nogpulib --print-supported-cpus
      OUTPUT_VARIABLE known ERROR_VARIABLE known
    )
    string(REGEX MATCHALL "gfx(9|1[0-9])[0-9][0-9a-f]" targets "${known}")
  endif()
  set(bundle_ids host-x86_64-unknown-linux-gnu)
  foreach(target ${targets})
    # Version 4 is the one that every ROCm from 5 on loads.
    add_custom_command(OUTPUT ${target}.hsaco
      COMMAND ${HIP_COMPILER} -x hip -std=c++17 -O3 -Wall $<$<BOOL:${CMAKE_COMPILE_WARNING_AS_ERROR}>:-Werror>
              -nogpuinc -nogpulib -mcode-object-version=4 --offload-arch=${target} --offload-device-only
              --no-gpu-bundle-output ${source} -o ${target}.hsaco
      DEPENDS ${kernel_sources} ${hip_sources}
      COMMAND_EXPAND_LISTS VERBATIM
    )
    list(APPEND code_objects ${target}.hsaco)
    string(APPEND bundle_ids ,hipv4-amdgcn-amd-amdhsa--${target})
  endforeach()
  list(TRANSFORM code_objects PREPEND --input= OUTPUT_VARIABLE bundle_inputs)
  add_custom_command(OUTPUT ${output}/kernels.hipfb
    COMMAND ${HIP_BUNDLER} --type=o --bundle-align=4096 --targets=${bundle_ids} --input=/dev/null
            ${bundle_inputs} --output=${output}/kernels.hipfb
    DEPENDS ${code_objects}
    VERBATIM
  )
  list(APPEND compiled_kernels ${output}/kernels.hipfb)
endif()

if(NVCC)
  foreach(target ${CUDA_TARGETS})
    string(REPLACE sm_ compute_ virtual ${target})
    list(APPEND nvcc_targets -gencode arch=${virtual},code=${target})
  endforeach()
  add_custom_command(OUTPUT ${output}/kernels.fatbin
    COMMAND ${NVCC} -x cu -std=c++17 --fatbin ${nvcc_targets} ${source} -o ${output}/kernels.fatbin
    DEPENDS ${kernel_sources} ${hip_sources}
    VERBATIM
  )
  list(APPEND compiled_kernels ${output}/kernels.fatbin)
endif()
