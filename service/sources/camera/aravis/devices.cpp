#include "service/sources/camera/aravis/devices.hpp"

#include <poll.h>

#include <boost/asio/ip/udp.hpp>
#include <mutex>

#include "service/sources/camera/camera.hpp"

namespace oresight::aravis {
namespace {

struct Listed {
    std::string id;
    FoundCamera camera;
};

/// Aravis has one list of devices for the whole process, and one parser, which mixes up two cameras' files.
std::unique_lock<std::mutex> turn_with_aravis() {
    static std::mutex mutex;
    return std::unique_lock(mutex);
}

std::vector<Listed> search() {
    const auto turn = turn_with_aravis();
    arv_update_device_list();
    std::vector<Listed> found;
    for (unsigned index = 0; index < arv_get_n_devices(); ++index) {
        found.push_back(
            {text(arv_get_device_id(index)),
             {.protocol = text(arv_get_device_protocol(index)),
              .address = text(arv_get_device_address(index)),
              .serial = text(arv_get_device_serial_nbr(index)),
              .model = text(arv_get_device_vendor(index)) + ' ' + text(arv_get_device_model(index))}});
    }
    return found;
}

/// Asks for the camera's version, so that one which is away takes no turn from the others. Returns the
/// address of the network card through which it answers.
std::string knock_at(const std::string& camera) try {
    constexpr std::uint16_t control_port = 3956;
    constexpr std::array<std::uint8_t, 12> read_first_register{0x42, 1, 0, 0x80, 0, 4, 0, 1, 0, 0, 0, 0};
    constexpr int patience_ms = 500;
    boost::asio::io_context io;
    boost::asio::ip::udp::socket socket(io);
    socket.connect({boost::asio::ip::make_address_v4(camera), control_port});
    socket.send(boost::asio::buffer(read_first_register));
    pollfd answer{socket.native_handle(), POLLIN, 0};
    if (poll(&answer, 1, patience_ms) <= 0 || (answer.revents & POLLERR) != 0) {
        throw CameraUnavailable("it does not answer; check its power, its cable and its address");
    }
    return socket.local_endpoint().address().to_string();
} catch (const boost::system::system_error& error) {
    throw CameraUnavailable("it cannot be reached: {}; check the network card's address and link",
                            error.code().message());
}

// Aravis's own way with an address falls back on a search of all networks.
Object<ArvDevice> open_at(const std::string& address) {
    const Object<GInetAddress> own(g_inet_address_new_from_string(knock_at(address).c_str()));
    const Object<GInetAddress> camera(g_inet_address_new_from_string(address.c_str()));
    const auto turn = turn_with_aravis();
    try {
        return Object<ArvDevice>(call(arv_gv_device_new, own.get(), camera.get()));
    } catch (const Error& error) {
        throw CameraUnavailable("it answers, but cannot be opened ({}); another program may hold it",
                                error.what());
    }
}

Object<ArvDevice> open_listed(const std::string& id) {
    const auto turn = turn_with_aravis();
    try {
        Object<ArvDevice> device(call(arv_open_device, id.c_str()));
        if (!device) throw Error("it has gone");
        return device;
    } catch (const Error& error) {
        throw CameraUnavailable(
            "it cannot be opened ({}); check its subnet, or on USB its rights and that no other program "
            "holds it",
            error.what());
    }
}

void describe(ArvDevice* device, FoundCamera& camera) {
    const Features features(device);
    camera.model = model_of(features);
    if (camera.serial.empty()) camera.serial = serial_of(features);
    camera.size = {static_cast<int>(features.integer("Width")), static_cast<int>(features.integer("Height"))};
    camera.formats = features.choices("PixelFormat");
    if (is_held_by_another(device)) camera.note = "another program holds it";
}

}  // namespace

Object<ArvDevice> open_device(const CameraSettings& settings) {
    if (settings.serial.empty()) return open_at(settings.address);
    for (const auto& [id, camera] : search()) {
        if (camera.serial == settings.serial) return open_listed(id);
    }
    throw CameraUnavailable(
        "none has that serial number; check its power, its cable and on USB its rights, and see 'oresight "
        "cameras'");
}

bool is_held_by_another(ArvDevice* device) {
    return ARV_IS_GV_DEVICE(device) == TRUE && arv_gv_device_is_controller(ARV_GV_DEVICE(device)) == FALSE;
}

std::string model_of(const Features& features) {
    return features.text_of("DeviceVendorName") + ' ' + features.text_of("DeviceModelName");
}

std::string serial_of(const Features& features) {
    return features.text_of(features.has("DeviceSerialNumber") ? "DeviceSerialNumber" : "DeviceID");
}

}  // namespace oresight::aravis

namespace oresight {

void require_camera_support() {}

std::vector<FoundCamera> find_cameras(const std::string& address) {
    std::vector<FoundCamera> cameras;
    if (!address.empty()) {
        aravis::describe(aravis::open_at(address).get(),
                         cameras.emplace_back(FoundCamera{"GigEVision", address}));
        return cameras;
    }
    for (const auto& [id, listed] : aravis::search()) {
        FoundCamera& camera = cameras.emplace_back(listed);
        try {
            aravis::describe(aravis::open_listed(id).get(), camera);
        } catch (const Error& error) {
            camera.note = error.what();
        }
    }
    return cameras;
}

}  // namespace oresight
