add_library(oresight_web
    api.cpp gallery.cpp http.cpp metrics.cpp page.cpp pictures.cpp recent_pieces.cpp recipe_json.cpp report_api.cpp request.cpp
    result_search.cpp trend.cpp uri.cpp web_port.cpp)
target_link_libraries(oresight_web PUBLIC oresight_outlets PRIVATE oresight_explain Boost::headers PkgConfig::prometheus PkgConfig::uriparser)

file(GLOB page_files CONFIGURE_DEPENDS page/*.html page/*.css page/*.js)
set(table "")
foreach(file IN LISTS page_files CHART_JS)
    embed_text(oresight_web ${file})
    cmake_path(GET file FILENAME name)
    string(APPEND table "File{\"${name}\",\n#include \"${name}.inc\"\n},\n")
endforeach()
file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/embedded/page_files.inc CONTENT "@table@" @ONLY)
