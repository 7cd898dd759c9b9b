#include <stdio.h>

#include "embedded.h"
/* A second time, as a real program's headers would. */
#include "embedded.h"

int main(void) {
  printf("%s\n%s\n", EMBEDDED_SAY_HI_1_NAME, EMBEDDED_X3D_NAME);
  printf("%u %u %u\n", EMBEDDED_SAY_HI_1_R_TYPE_SET, EMBEDDED_SAY_HI_1_R_TYPE_BINDING, EMBEDDED_SAY_HI_1_STEP_SPEC_ID);
  for (unsigned i = 0; i < EMBEDDED_SAY_HI_1_WORD_COUNT; i++) printf(" %u", EMBEDDED_SAY_HI_1_WORDS[i]);
  return 0;
}
