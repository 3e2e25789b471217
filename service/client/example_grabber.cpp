// Sends three synthetic pairs through shared memory, and prints their results.
//   g++ -std=c++17 example_grabber.cpp -o grabber && ./grabber /run/oresight/main.sock
#include <algorithm>
#include <iostream>

#include "oresight_client.hpp"

int main(int argc, char** argv) try {
    using oresight::client::Header;
    Header header;
    header.flags = Header::asks_for_result;
    header.width = 1936;
    header.height = 1456;
    header.payload_bytes = header.width * header.height * 3;

    oresight::client::SharedFrames frames(argc > 1 ? argv[1] : "/run/oresight/main.sock", 4,
                                          header.payload_bytes,
                                          [](const std::string& line) { std::cout << line << '\n'; });
    for (header.id = 1; header.id <= 3; ++header.id) {
        for (header.side = 0; header.side < 2; ++header.side) {
            const auto buffer = frames.acquire();
            // A real grabber has its camera write here, and knows when that took the picture.
            const auto exposure = std::chrono::system_clock::now();
            std::fill_n(buffer.bytes, header.payload_bytes, header.id == 2 ? 90 : 0);
            frames.submit(buffer, {header, exposure});
        }
    }
    frames.finish();
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
