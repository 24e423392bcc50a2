import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { isApiError, SetupError } from '../../sdk/client';
import { useAction } from '../action';
import { Checkbox, Field } from '../components/field';
import { Form, InputError, Submit } from '../components/form';
import { Brand, Heading, Notice } from '../components/page';
import { isOutage, signIn, wasRevoked } from '../session';

function refuse(error: unknown): never {
  if (error instanceof SetupError) throw new InputError('key', 'Paste the key alone, with no spaces.');
  if (isApiError(error, 'unauthorized'))
    throw new InputError('key', 'This key is unknown, or has been revoked.');
  if (isApiError(error, 'forbidden')) throw new InputError('key', "Use a tenant's key, not the admin key.");
  throw isOutage(error) ? new Error('The API is not answering. Try again in a moment.') : error;
}

export function SignIn(): VNode {
  const [key, setKey] = useState('');
  const [isRemembered, setRemembered] = useState(false);
  const action = useAction(() => signIn(key, isRemembered).catch(refuse));
  const hint = (
    <>
      Your operator has it. After <code>npm start</code>, it is in <code>.neverlost/api.key</code>.
    </>
  );
  return (
    <main class="sign-in">
      <Brand />
      <div class="card">
        <Form action={action} fields={['key']} buttons={<Submit action={action} label="Sign in" />}>
          <Heading title="Sign in" about="See your team's schedules, jobs and runs." />
          {wasRevoked.value && (
            <Notice tone="warn" isAlert>
              Your key has been revoked. Sign in with another.
            </Notice>
          )}
          <Field name="key" label="API key" type="password" value={key} onChange={setKey} hint={hint} />
          <Checkbox label="Stay signed in on this device" checked={isRemembered} onChange={setRemembered} />
        </Form>
      </div>
    </main>
  );
}
