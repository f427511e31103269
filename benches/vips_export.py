"""Exports a JPEG with libvips, as one streamed pipeline, and prints the seconds from opening it to the saved result.

Those seconds leave out starting Python and loading libvips.
"""

import argparse
import time

import pyvips


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source")
    parser.add_argument("output")
    parser.add_argument("--blur-and-sharpen", action="store_true")
    arguments = parser.parse_args()

    started = time.perf_counter()
    image = pyvips.Image.new_from_file(arguments.source, access="sequential")
    if arguments.blur_and_sharpen:
        image = image.gaussblur(8).sharpen(sigma=2)
    image.jpegsave(arguments.output, Q=85)
    print(time.perf_counter() - started)


if __name__ == "__main__":
    main()
