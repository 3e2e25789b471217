#include "service/outlets/modbus/request.hpp"

#include <modbus.h>

namespace oresight::modbus {
namespace {

class Fields {
public:
    explicit Fields(Bytes bytes) : rest_(bytes) {}

    std::uint8_t byte() {
        if (rest_.empty()) throw Refused{MODBUS_EXCEPTION_ILLEGAL_DATA_VALUE};
        return std::exchange(rest_, rest_.subspan(1)).front();
    }
    std::uint16_t word() {
        const int high = byte();
        return static_cast<std::uint16_t>(high << 8 | byte());
    }
    Registers run(std::size_t longest) {
        const Registers run{word(), word()};
        if (run.count == 0 || run.count > longest) throw Refused{MODBUS_EXCEPTION_ILLEGAL_DATA_VALUE};
        return run;
    }
    std::vector<std::uint16_t> values(Registers run) {
        if (byte() != 2 * run.count) throw Refused{MODBUS_EXCEPTION_ILLEGAL_DATA_VALUE};
        std::vector<std::uint16_t> words(run.count);
        for (std::uint16_t& next : words) next = word();
        return words;
    }
    [[nodiscard]] bool is_over() const { return rest_.empty(); }

private:
    Bytes rest_;
};

}  // namespace

std::optional<std::size_t> body_bytes(Bytes header) {
    Fields fields(header.subspan(2));
    const bool is_modbus = fields.word() == 0;
    const std::size_t bytes = fields.word();
    return is_modbus && bytes >= 2 && header_bytes + bytes <= longest_request ? std::optional(bytes)
                                                                              : std::nullopt;
}

Request parse_request(Bytes message) {
    Fields fields(message.subspan(header_bytes + 1));  // any unit id will do
    Request request;
    switch (fields.byte()) {
        case MODBUS_FC_READ_HOLDING_REGISTERS:
        case MODBUS_FC_READ_INPUT_REGISTERS: request.read = fields.run(MODBUS_MAX_READ_REGISTERS); break;
        case MODBUS_FC_WRITE_SINGLE_REGISTER:
            request.write = {fields.word(), 1};
            request.values = {fields.word()};
            break;
        case MODBUS_FC_WRITE_MULTIPLE_REGISTERS:
            request.write = fields.run(MODBUS_MAX_WRITE_REGISTERS);
            request.values = fields.values(request.write);
            break;
        case MODBUS_FC_WRITE_AND_READ_REGISTERS:
            request.read = fields.run(MODBUS_MAX_WR_READ_REGISTERS);
            request.write = fields.run(MODBUS_MAX_WR_WRITE_REGISTERS);
            request.values = fields.values(request.write);
            break;
        default: throw Refused{MODBUS_EXCEPTION_ILLEGAL_FUNCTION};
    }
    if (!fields.is_over()) throw Refused{MODBUS_EXCEPTION_ILLEGAL_DATA_VALUE};
    return request;
}

}  // namespace oresight::modbus
