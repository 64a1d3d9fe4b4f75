# The kernels need no headers and no device libraries, so any clang that knows AMD's GPUs builds them.
set(GPU_TARGETS "" CACHE STRING "gfx targets for the built-in engine. Empty for all that the compiler knows")
set(CUDA_TARGETS "compute_75;sm_90" CACHE STRING "The same for nvcc")
set(HIP_COMPILER "" CACHE FILEPATH "A clang with lld and clang-offload-bundler beside it. Empty for the newest")
find_program(NVCC nvcc)
file(GLOB hip_sources hip/*.hip hip/*instructions.hpp hip/*lanes.hpp hip/language.hpp)
set(source ${CMAKE_CURRENT_SOURCE_DIR}/hip/kernels.hip)

file(GLOB system_clangs /usr/lib/llvm-1[7-9]/bin/clang++ /usr/lib/llvm-[2-9][0-9]/bin/clang++)
list(REVERSE system_clangs)
set(compilers ${HIP_COMPILER})
if(NOT compilers)
  set(compilers $ENV{ROCM_PATH}/llvm/bin/clang++ /opt/rocm/llvm/bin/clang++ ${system_clangs})
endif()
foreach(candidate ${compilers})
  get_filename_component(folder ${candidate} DIRECTORY)
  if(NOT compiler AND EXISTS ${candidate} AND EXISTS ${folder}/lld AND EXISTS ${folder}/clang-offload-bundler)
    set(compiler ${candidate})
    set(bundler ${folder}/clang-offload-bundler)
  endif()
endforeach()

if(NOT compiler)
  message(NOTICE "There is no HIP compiler, so the built-in engine will not run on ROCm.")
else()
  set(targets ${GPU_TARGETS})
  if(NOT targets)
    execute_process(COMMAND ${compiler} --target=amdgcn-amd-amdhsa -nogpulib --print-supported-cpus
      OUTPUT_VARIABLE known ERROR_VARIABLE known
    )
    string(REGEX MATCHALL "gfx(9|1[0-9])[0-9][0-9a-f]" targets "${known}")
  endif()
  set(bundle_ids host-x86_64-unknown-linux-gnu)
  foreach(target ${targets})
    # Version 4 is the one that every ROCm from 5 on loads.
    add_custom_command(OUTPUT ${target}.hsaco
      COMMAND ${compiler} -x hip -std=c++17 -O3 -Wall $<$<BOOL:${CMAKE_COMPILE_WARNING_AS_ERROR}>:-Werror>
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
    COMMAND ${bundler} --type=o --bundle-align=4096 --targets=${bundle_ids} --input=/dev/null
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
