#include "service/outlets/mqtt/settings.hpp"

#include <mosquitto.h>

#include <cstdlib>

#include "service/base/error.hpp"

namespace oresight::mqtt {
namespace {

bool is_mqtt_text(const std::string& text) {
    return mosquitto_validate_utf8(text.data(), static_cast<int>(text.size())) == MOSQ_ERR_SUCCESS;
}

}  // namespace

std::optional<std::string> Settings::password() const {
    Path file = password_file;
    if (!password_credential.empty()) {
        const char* folder = std::getenv("CREDENTIALS_DIRECTORY");
        if (folder == nullptr) {
            throw Error("systemd passed no credentials; add 'LoadCredential={}:FILE' to the unit",
                        password_credential);
        }
        file = Path(folder) / password_credential;
    }
    if (file.empty()) return std::nullopt;
    std::string text = read_file(file, megabyte);
    if (constexpr std::string_view byte_order_mark = "\xef\xbb\xbf"; text.starts_with(byte_order_mark)) {
        text.erase(0, byte_order_mark.size());
    }
    return text.substr(0, text.find_first_of("\r\n"));
}

std::string Settings::results_topic(const std::string& lane) const {
    std::string level;
    const bool is_text = is_mqtt_text(lane);
    for (const char letter : lane) {
        const auto byte = static_cast<std::uint8_t>(letter);
        const bool is_plain =
            byte < 0x80 ? std::string_view("+#%").find(letter) == std::string_view::npos : is_text;
        level += is_plain ? std::string(1, letter) : fmt::format("%{:02X}", byte);
    }
    return fmt::format("{}/results/{}", topic, level);
}

void require_valid_topic(const std::string& topic) {
    if (topic.size() > 200 || !is_mqtt_text(topic) || topic.find_first_of("+#") != std::string::npos ||
        topic.starts_with('$') || topic.ends_with('/')) {
        throw Error("a topic has at most 200 bytes, no + or #, no $ at its start and no / at its end");
    }
}

void require_valid_client_id(const std::string& id) {
    if (id.empty() || id.size() > 200 || !is_mqtt_text(id)) {
        throw Error("a client id is from 1 to 200 bytes of UTF-8, with no control characters");
    }
}

}  // namespace oresight::mqtt
