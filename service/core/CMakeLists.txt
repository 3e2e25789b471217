add_library(oresight_core
    alarms.cpp budget.cpp buffer_pool.cpp files.cpp guard_thread.cpp log.cpp result.cpp text.cpp time.cpp yaml.cpp)
target_link_libraries(oresight_core
    PUBLIC oresight_kernels nlohmann_json::nlohmann_json
    PRIVATE ${CSV_LIBRARY} PkgConfig::systemd spdlog::spdlog yaml-cpp)
target_compile_definitions(oresight_core PUBLIC ORESIGHT_VERSION="${PROJECT_VERSION}")
