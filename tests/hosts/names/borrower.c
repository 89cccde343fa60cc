/* Uses the variables of variables.c, from another library or from the program. */
#include <stdio.h>

extern int (*cuDeviceGetAttribute)(int *value, int attribute, int device);
extern int (*cuDriverGetVersion)(void);

void borrow(void)
{
    int count = 0, code = cuDeviceGetAttribute(&count, 16, 0);
    printf("borrowed: %d %d %d\n", code, count, cuDriverGetVersion());
}
