#include "http/pages.h"

#include "http/reply.h"

static const char LOGIN_PAGE[] =
    "<!doctype html>\n"
    "<html lang=en><meta charset=utf-8>\n"
    "<meta name=viewport content='width=device-width, initial-scale=1'>\n"
    "<title>Log in to Duly</title><link rel=stylesheet href=login.css>\n"
    "<main><h1>Duly</h1><form method=post>\n"
    "<label>E-mail address <input name=email type=email autocomplete=username required></label>\n"
    "<label><span>Password</span>\n"
    "<input name=password type=password autocomplete=current-password required></label>\n"
    "<button>Log in</button></form><p role=status></p></main>\n"
    "<script type=module src=login.js></script>\n";

static const char LOGIN_STYLE[] =
    ":root { color-scheme: light dark; font: 1rem/1.5 system-ui, sans-serif }\n"
    "main { max-width: 22rem; margin: 15vh auto; padding: 1rem }\n"
    "input, button { display: block; box-sizing: border-box; width: 100%; margin-bottom: 1rem;\n"
    "  padding: .5rem; font: inherit }\n";

/* A link is spent by the button, never by loading the page, which mail scanners do too. */
static const char LOGIN_SCRIPT[] =
    "const form = document.querySelector('form'), {email, password} = form.elements;\n"
    "const code = location.hash.slice(1);\n"
    "const say = text => { document.querySelector('[role=status]').textContent = text; };\n"
    "async function post(path, input) {\n"
    "  const answer = await fetch('api/v1/' + path, {method: 'POST', body: JSON.stringify(input),\n"
    "    headers: {'Content-Type': 'application/json'}});\n"
    "  const result = await answer.json();\n"
    "  if (!answer.ok) throw new Error(result.detail);\n"
    "  return result;\n"
    "}\n"
    "form.addEventListener('submit', event => {\n"
    "  event.preventDefault();\n"
    "  const login = code\n"
    "    ? post('links/redeem', {code, email: email.readOnly ? null : email.value,\n"
    "        password: password.value})\n"
    "    : post('login', {name: email.value, password: password.value});\n"
    "  login.then(session => {\n"
    "    form.hidden = true;\n"
    "    history.replaceState(null, '', location.pathname);\n"
    "    say(`You are logged in as ${session.name}, with the role ${session.role}.`);\n"
    "  }, error => say(error.message));\n"
    "});\n"
    "if (code) {\n"
    "  document.querySelector('span').textContent = 'Choose a password';\n"
    "  password.autocomplete = 'new-password';\n"
    "  post('links/check', {code}).then(link => {\n"
    "    email.value = link.email ?? '';\n"
    "    email.readOnly = Boolean(link.email);\n"
    "  }, error => { form.hidden = true; say(error.message); });\n"
    "}\n";

static const struct {
    const char *path, *media_type, *content;
} PAGES[] = {
    {"/", "text/html; charset=utf-8", LOGIN_PAGE},
    {"/login", "text/html; charset=utf-8", LOGIN_PAGE},
    {"/login.css", "text/css", LOGIN_STYLE},
    {"/login.js", "text/javascript", LOGIN_SCRIPT},
};

bool pages_answer(Exchange *exchange, const char *path)
{
    for (size_t i = 0; i < G_N_ELEMENTS(PAGES) && exchange_only_reads(exchange); i++) {
        if (g_str_equal(path, PAGES[i].path)) {
            reply_text(exchange, STATUS_OK, PAGES[i].media_type, PAGES[i].content);
            return true;
        }
    }
    return false;
}
