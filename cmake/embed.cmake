# Makes a text file's content available to `target` as a string literal: #include "<name>.inc".
function(embed_text target file)
    set(folder ${CMAKE_CURRENT_BINARY_DIR}/embedded)
    cmake_path(GET file FILENAME name)
    file(READ ${file} text)
    file(CONFIGURE OUTPUT ${folder}/${name}.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    target_include_directories(${target} PRIVATE ${folder})
endfunction()
