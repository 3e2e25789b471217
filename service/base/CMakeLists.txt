add_library(oresight_base budget.cpp buffer_pool.cpp files.cpp guard_thread.cpp json.cpp log.cpp right_of_way.cpp
    text.cpp time.cpp yaml.cpp)
target_link_libraries(oresight_base
    PUBLIC oresight_kernels nlohmann_json::nlohmann_json
    PRIVATE PkgConfig::systemd spdlog::spdlog yaml-cpp)
target_compile_definitions(oresight_base PUBLIC ORESIGHT_VERSION="${PROJECT_VERSION}")
