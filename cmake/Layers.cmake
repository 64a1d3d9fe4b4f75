# Gives TARGET the include path "FOLDER/...". The path holds a link to that one folder, so code
# can include only the folders whose targets it links.
function(gfxcheck_expose_folder target)
  get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  set(root ${PROJECT_BINARY_DIR}/include/${folder})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/${folder} SYMBOLIC)
  target_include_directories(${target} PUBLIC ${root})
endfunction()

# gfxcheck_layer(NAME [ON LOWER_LAYER] SOURCES ...) makes the library gfxcheck_NAME.
function(gfxcheck_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "ON" "SOURCES")
  add_library(gfxcheck_${name} STATIC ${layer_SOURCES})
  gfxcheck_expose_folder(gfxcheck_${name})
  if(layer_ON)
    target_link_libraries(gfxcheck_${name} PUBLIC gfxcheck_${layer_ON})
  endif()
endfunction()
