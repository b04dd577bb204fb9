#include "tools/kiln/json.h"

#include <stdio.h>

#include "base/text.h"
#include "tools/kiln/cli.h"

cJSON *cli_json_append(cJSON *array)
{
    cJSON *object = cli_need(cJSON_CreateObject());
    cJSON_AddItemToArray(array, object);
    return object;
}

/* RFC 3629, section 4. cJSON passes bytes through, and mbrtowc depends on the locale. */
static size_t character_size(const unsigned char *text)
{
    unsigned char lead = text[0];
    size_t size = lead < 0x80 ? 1 : lead < 0xc2 ? 0 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : lead < 0xf5 ? 4 : 0;
    unsigned char least = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    unsigned char most = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    for (size_t i = 1; i < size; i++, least = 0x80, most = 0xbf)
        if (text[i] < least || text[i] > most)
            return 0;
    return size;
}

void cli_json_add_text(cJSON *object, const char *key, const char *text)
{
    struct kiln_text clean = {0};
    while (*text) {
        size_t size = character_size((const unsigned char *)text);
        kiln_text_append(&clean, size ? text : "\xef\xbf\xbd", size ? size : 3);
        text += KILN_MAX(size, 1);
    }
    if (clean.failed || !cJSON_AddStringToObject(object, key, kiln_text_string(&clean)))
        cli_out_of_memory();
    kiln_text_finish(&clean);
}

void cli_json_print(cJSON *document)
{
    char *text = cli_need(cJSON_Print(document));
    puts(text);
    cJSON_free(text);
    cJSON_Delete(document);
}
