# Makes a text file's content available to `target` as a string literal: #include "<file>.inc".
function(embed_text target file)
    set(folder ${CMAKE_CURRENT_BINARY_DIR}/embedded)
    file(READ ${file} text)
    file(CONFIGURE OUTPUT ${folder}/${file}.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    target_include_directories(${target} PRIVATE ${folder})
endfunction()
