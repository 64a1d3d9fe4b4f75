# Builds text files into TARGET. "a/suites.json" becomes gfxcheck::embedded::suites_json,
# a string_view in "embedded/suites_json.hpp".
function(gfxcheck_embed target)
  set(root ${CMAKE_CURRENT_BINARY_DIR}/generated)
  foreach(file ${ARGN})
    get_filename_component(name ${file} NAME)
    string(MAKE_C_IDENTIFIER ${name} name)
    file(READ ${file} text)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    configure_file(${PROJECT_SOURCE_DIR}/cmake/embedded.hpp.in ${root}/embedded/${name}.hpp @ONLY)
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE ${root})
endfunction()
