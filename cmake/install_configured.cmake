# Runs at install time, since `cmake --install --prefix` and CPack choose the prefix only then.
set(CMAKE_INSTALL_FULL_BINDIR "${CMAKE_INSTALL_PREFIX}/bin")
set(CMAKE_INSTALL_FULL_DATADIR "${CMAKE_INSTALL_PREFIX}/share")
set(CMAKE_INSTALL_FULL_DOCDIR "${CMAKE_INSTALL_PREFIX}/share/doc/oresight")
set(CMAKE_INSTALL_FULL_SYSCONFDIR "${CMAKE_INSTALL_PREFIX}/etc")
if(CMAKE_INSTALL_PREFIX STREQUAL "/usr")
    set(CMAKE_INSTALL_FULL_SYSCONFDIR /etc)
endif()

set(staged "${binary_folder}/staged")
configure_file("${CMAKE_CURRENT_LIST_DIR}/../systemd/oresight.service.in" "${staged}/oresight.service" @ONLY)
configure_file("${CMAKE_CURRENT_LIST_DIR}/../config/oresight.yaml.in" "${staged}/oresight.yaml" @ONLY)
file(INSTALL "${staged}/oresight.service" DESTINATION "${CMAKE_INSTALL_PREFIX}/lib/systemd/system")
# A configuration that is already there is the user's.
if(NOT EXISTS "$ENV{DESTDIR}${CMAKE_INSTALL_FULL_SYSCONFDIR}/oresight/oresight.yaml")
    file(INSTALL "${staged}/oresight.yaml" DESTINATION "${CMAKE_INSTALL_FULL_SYSCONFDIR}/oresight")
endif()
