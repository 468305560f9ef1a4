import js from '@eslint/js';
import hooks from 'eslint-plugin-react-hooks';
import typescript from 'typescript-eslint';

export default typescript.config({
  files: ['**/*.{ts,tsx}'],
  extends: [
    js.configs.recommended,
    typescript.configs.recommendedTypeChecked,
    hooks.configs['recommended-latest'],
  ],
  languageOptions: { parserOptions: { projectService: true } },
  rules: {
    eqeqeq: ['error', 'smart'],
    'no-restricted-syntax': [
      'error',
      {
        selector:
          ':matches(JSXIdentifier, Identifier)[name=/^(dangerouslySetInnerHTML|innerHTML|outerHTML|insertAdjacentHTML)$/]',
        message: 'What jobs and people write must stay text.',
      },
    ],
  },
});
