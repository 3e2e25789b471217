#include "service/daemon/outlet_config.hpp"

#include "service/base/text.hpp"

namespace oresight {
namespace {

using Value = const YamlValue&;

Path readable_file(Value value) {
    Path file = value.path();
    value.blame([&] { return checked_size(open_to_read(file), file, 16 * megabyte); });
    return file;
}

Address read_broker(Value value) {
    const std::string text = value.text();
    if (text.find('/') != std::string::npos || text.starts_with("unix:") ||
        text.find(':') == std::string::npos) {
        value.refuse("give a host and a port, as in 'broker.example.com:8883'");
    }
    return value.blame([&] { return Address::parse(text); });
}

}  // namespace

std::vector<YamlValue::Key> port_keys(PortSettings& port) {
    return {
        {"allow",
         [&](Value v) {
             for (Value item : v.items()) {
                 port.allow.push_back(item.blame([text = item.text()] { return Network::parse(text); }));
             }
         }},
        {"listen",
         [&](Value v) {
             port.address = v.blame([&, text = v.text()] { return Address::parse(text, v.folder()); });
             if (port.address.is_unix() && !port.allow.empty()) {
                 v.refuse("a Unix socket has no 'allow' list; its file's group says who may connect");
             }
             if (v.blame([&] { return port.lacks_allow_list(); })) {
                 v.refuse(
                     "other machines can reach this address, so add those that may connect, as in 'allow: "
                     "[192.168.1.0/24]'");
             }
         }},
        {"max_connections", [&](Value v) { port.max_connections = v.integer<std::size_t>(1, 10'000); }},
        {"idle_timeout_s",
         [&](Value v) { port.idle_timeout = std::chrono::seconds(v.integer(1, 2'000'000)); }},
    };
}

web::Settings read_http(Value value) {
    web::Settings http;
    auto keys = port_keys(http.port);
    keys.push_back({"hosts", [&](Value v) {
                        for (Value item : v.items()) http.hosts.push_back(lower_case(item.text()));
                    }});
    value.read_keys(keys);
    return http;
}

modbus::Settings read_modbus(Value value) {
    modbus::Settings settings;
    auto keys = port_keys(settings.port);
    keys.push_back({"word_order", [&](Value v) { settings.word_order = v.choice<modbus::WordOrder>(); }});
    value.read_keys(keys);
    return settings;
}

mqtt::Settings read_mqtt(Value value) {
    mqtt::Settings settings{.topic = "oresight/" + host_name()};
    std::optional<bool> wants_tls;
    value.read_keys({
        {"broker", [&](Value v) { settings.broker = read_broker(v); }, YamlValue::required},
        {"topic",
         [&](Value v) {
             settings.topic = v.text();
             v.blame([&] { mqtt::require_valid_topic(settings.topic); });
         }},
        {"client_id",
         [&](Value v) {
             settings.client_id = v.text();
             v.blame([&] { mqtt::require_valid_client_id(settings.client_id); });
         }},
        {"version", [&](Value v) { settings.speaks_version_5 = v.index_among(spelled("5", "3.1.1")) == 0; }},
        {"tls", [&](Value v) { wants_tls = v.boolean(); }},
        {"ca_file", [&](Value v) { settings.ca_file = readable_file(v); }},
        {"cert_file", [&](Value v) { settings.cert_file = readable_file(v); }},
        {"key_file", [&](Value v) { settings.key_file = readable_file(v); }},
        {"username", [&](Value v) { settings.username = v.text(); }},
        {"password_file", [&](Value v) { settings.password_file = v.path(); }},
        {"password_credential", [&](Value v) { settings.password_credential = v.text(); }},
    });
    if (settings.client_id.empty()) settings.client_id = settings.topic;
    const bool has_certificates = !settings.ca_file.empty() || !settings.cert_file.empty();
    const bool is_local = settings.broker.host == "127.0.0.1" || settings.broker.host == "::1";
    settings.uses_tls = wants_tls.value_or(has_certificates || !is_local);
    if (has_certificates && !settings.uses_tls) value.refuse("certificates are given, but 'tls' is false");
    if (settings.cert_file.empty() != settings.key_file.empty()) {
        value.refuse("'cert_file' and 'key_file' go together");
    }
    const int passwords =
        (settings.password_file.empty() ? 0 : 1) + (settings.password_credential.empty() ? 0 : 1);
    if (passwords > 1) value.refuse("give 'password_file' or 'password_credential', not both");
    if (passwords > 0 && settings.username.empty()) value.refuse("a password needs a 'username'");
    return settings;
}

void read_plc(Value value, LaneConfig& lane) {
    using eject::Action;
    eject::Policy& policy = lane.policy;
    const auto action = [&](Value v, std::size_t choices) {
        if (!policy.eject_on) v.refuse("it needs 'eject_on'");
        return v.choice<Action>(choices);
    };
    value.read_keys({
        {"eject_on", [&](Value v) { policy.eject_on = v.choice<Decision>(2); }},
        {"on_fault", [&](Value v) { policy.on_fault = action(v, 2); }},
        {"on_suspect", [&](Value v) { policy.on_suspect = action(v, 3); }},
        {"on_mixed", [&](Value v) { policy.on_mixed = action(v, 3); }},
        {"queue", [&](Value v) { lane.plc_queue = v.integer<std::size_t>(1, 1000); }},
        {"max_age_ms", [&](Value v) { policy.max_age = Milliseconds(v.integer(1, 3'600'000)); }},
        {"recipes",
         [&](Value v) {
             for (Value item : v.items()) lane.plc_recipes.push_back(item.path());
             if (lane.plc_recipes.size() > 100) v.refuse("a lane lists at most 100 recipes");
         }},
    });
}

}  // namespace oresight
