#include "commands.h"

#include <locale.h>

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, ""); /* only the character set: numbers keep their decimal point */
    struct options options = parse_options(argc, argv);
    switch (options.command) {
    case COMPARE:
        return compare_command(&options);
    case REPORT:
        return report_command(&options);
    case DOCTOR:
        return doctor_command(&options);
    default:
        return run_command(&options);
    }
}
