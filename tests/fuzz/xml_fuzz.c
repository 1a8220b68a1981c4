/* Any document is refused by the XML source, or read without a fault of memory. */
#include "tests/fuzz/run.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static ReaderPackage package = {.name = "xml"};
  run_on_input(&package, data, size);
  return 0;
}
