// These tests send real GigE Vision traffic, and some search for cameras. So they run only in a network
// namespace of their own, which has nothing but a loopback device. The disks that they mount are private too.
#include <gmock/gmock.h>
#include <net/if.h>
#include <unistd.h>

namespace {

bool has_only_loopback() {
    struct if_nameindex* cards = if_nameindex();
    bool is_alone = cards != nullptr;
    for (const auto* card = cards; is_alone && card->if_index != 0; ++card) {
        is_alone = std::string_view(card->if_name) == "lo";
    }
    if_freenameindex(cards);
    return is_alone;
}

}  // namespace

int main(int argc, char** argv) {
    constexpr const char* inside = "ORESIGHT_CAMERA_NAMESPACE";
    if (std::getenv(inside) == nullptr) {
        setenv(inside, "1", 1);
        std::vector<const char*> command{
            "unshare",
            "--map-root-user",
            "--net",
            "--mount",
            "--propagation=unchanged",
            "sh",
            "-c",
            R"(PATH=$PATH:/usr/sbin && ip link set lo up && ip address add 127.0.0.2/8 dev lo && exec "$0" "$@")"};
        command.insert(command.end(), argv, argv + argc + 1);
        execvp(command.front(), const_cast<char**>(command.data()));
        std::perror("cannot run unshare");
        return EXIT_FAILURE;
    }
    if (!has_only_loopback()) {
        std::fputs("the camera tests need a network namespace with only a loopback device\n", stderr);
        return EXIT_FAILURE;
    }
    testing::InitGoogleMock(&argc, argv);
    return RUN_ALL_TESTS();
}
